#include "table.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

void add_indexing(const Table& table) {
  table.add<all_types, Sharing::bits>("Gather(data, indices: index; axis: int = 0) -> output", "`take`",
                                      [](const auto& in) { return take(in[0], in.indices(1), in.axis(), in.out()); });
  table.add<all_types, Sharing::bits>("GatherElements(data, indices: index; axis: int = 0) -> output", "`gather`",
                                      [](const auto& in) { return gather(in[0], in.indices(1), in.axis(), in.out()); });
  table.add<all_types, Sharing::signs>(
      "ScatterElements(data, indices: index, updates; axis: int = 0, reduction: string = 'none') -> output",
      "`scatter`, or for `add`, `scatter_add`", [](const auto& in) {
        if (in.choice("reduction", {"none", "add"}) == 0) return scatter(in[0], in.indices(1), in[2], in.axis());
        return scatter_add(in[0], in.indices(1), in[2], in.axis());
      });
  table.add<all_types, Sharing::bits>("Compress(data, condition: bool; axis?: int) -> output",
                                      "`compress`; with no axis, both are flattened", [](const auto& in) {
                                        const auto mask = in.template as<bool>(1);
                                        return in.has("axis") ? compress(mask, in[0], in.axis())
                                                              : compress(ravel(mask), ravel(in[0]), 0);
                                      });
  table.add<all_types, Sharing::signs>("NonZero(x) -> indices", "`nonzero`", TENSPAN_UNARY(nonzero));
  table.add<all_types, Sharing::signs>("ArgWhere(x) -> indices", "`argwhere`", TENSPAN_UNARY(argwhere));
  table.add<all_types, Sharing::signs>("FlatNonZero(x) -> positions", "`flatnonzero`", TENSPAN_UNARY(flatnonzero));
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
