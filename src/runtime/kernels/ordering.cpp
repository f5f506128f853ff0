#include "reduced.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

void add_ordering(const Table& table) {
  constexpr TypeSet sortable = reals;
  table.add<sortable>("Sort(x; axis: int = -1) -> sorted", "`sort`",
                      [](const auto& in) { return sort(in[0], in.axis()); });
  table.add<sortable>("ArgSort(x; axis: int = -1) -> indices", "`argsort`",
                      [](const auto& in) { return argsort(in[0], in.axis()); });
  table.add<sortable>(
      "TopK(x; k: int, axis: int = -1, largest: int = 1) -> values, indices", "`topk`", [](const auto& in) {
        auto best =
            topk(in[0], in.integer("k"), in.axis(), in.flag("largest") ? Extremum::largest : Extremum::smallest);
        return std::tuple(std::move(best.values), std::move(best.indices));
      });
  table.add<sortable>("Unique(x) -> values, indices, inverse_indices, counts", "`unique_all`", [](const auto& in) {
    auto found = unique_all(in[0]);
    return std::tuple(std::move(found.values), std::move(found.indices), std::move(found.inverse_indices),
                      std::move(found.counts));
  });
  table.add<sortable>(
      "SearchSorted(sorted, values; side: string = 'left') -> indices", "`searchsorted`", [](const auto& in) {
        return searchsorted(in[0], in[1], in.choice("side", {"left", "right"}) == 0 ? Side::left : Side::right);
      });
  table.add<sortable>(TENSPAN_REDUCES("ReduceMedian", ""), "`median`", TENSPAN_REDUCTION(median));
  table.add<sortable>(TENSPAN_REDUCES("ReduceQuantile", ", q: float"), "`quantile`", [](const auto& in) {
    return with_kept_axes(in, in.axes(), quantile(in[0], in.real("q"), in.axes()));
  });
  table.add<set_of<std::int32_t, std::int64_t>>(
      "BinCount(bins; minlength: int = 0) -> counts", "`bincount`",
      [](const auto& in) { return bincount(in.indices(0), in.integer("minlength")); });
  table.add<real_floats>("BinSum(bins: index, weights; minlength: int = 0) -> sums", "`bincount` with weights",
                         [](const auto& in) { return bincount(in.indices(0), in[1], in.integer("minlength")); });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
