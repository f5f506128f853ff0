#include "reduced.hpp"
#include "sparse_table.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

namespace {

void add_between_sparse(const Table& table) {
  add_sparse<sparse_types>(table, AllStorages{}, "Add", "", TENSPAN_SPARSE_BINARY(add));
  add_sparse<sparse_types>(table, AllStorages{}, "Sub", "", TENSPAN_SPARSE_BINARY(subtract));
  add_sparse<sparse_types>(table, AllStorages{}, "Mul", "", TENSPAN_SPARSE_BINARY(multiply));
}

void add_with_dense(const Table& table) {
  add_sparse<sparse_types, Where::first>(table, AllStorages{}, "Add", "",
                                         [](const auto& in) { return add(in.sparse(0), in[1]); });
  add_sparse<sparse_types, Where::second>(table, AllStorages{}, "Add", "",
                                          [](const auto& in) { return add(in[0], in.sparse(1)); });
  add_sparse<sparse_types, Where::first>(table, AllStorages{}, "Sub", "",
                                         [](const auto& in) { return subtract(in.sparse(0), in[1]); });
  add_sparse<sparse_types, Where::second>(table, AllStorages{}, "Sub", "",
                                          [](const auto& in) { return subtract(in[0], in.sparse(1)); });
  add_sparse<sparse_types, Where::first>(table, AllStorages{}, "Mul", "",
                                         [](const auto& in) { return multiply(in.sparse(0), in[1]); });
  add_sparse<sparse_types, Where::second>(table, AllStorages{}, "Mul", "",
                                          [](const auto& in) { return multiply(in[0], in.sparse(1)); });
  add_sparse<sparse_types, Where::first>(table, AllStorages{}, "Div", "",
                                         [](const auto& in) { return divide(in.sparse(0), in[1]); });
}

template <class Sparse, class Join>
auto joined_pair(const Sparse& in, Join join) {
  if (in.count() != 2) fail<ValueError>("{}: it takes two sparse inputs, not {}", in.name(), in.count());
  return join(in.sparse(0), in.sparse(1));
}

/// Runs the operator's dense kernel on the stored values.
void map_stored_values(OperatorContext& context) {
  const Call& call = ContextAccess::call(context);
  const AnyTensor& given = context.input(0);
  const AnyTensor merged = ErasedSparse::of(given).canonical ? given : context.call("SumDuplicates", {given})[0];
  ErasedSparse result = ErasedSparse::of(merged);
  result.values = ErasedTensor::of(context.call(call.name, {result.values.to_any<Here>()}, context.attributes())[0]);
  context.set_output(0, result.to_any(storages_in<Here>.sparse(*sparse_kind(given.layout_name()))));
}

void add_zero_preserving(const Table& table) {
  for (const std::string_view name :
       {"Neg",   "Abs", "Sign", "Square", "Sqrt", "Cbrt", "Floor", "Ceil",  "Trunc", "Round", "Relu", "Expm1",
        "Log1p", "Sin", "Tan",  "Asin",   "Atan", "Sinh", "Tanh",  "Asinh", "Atanh", "Erf",   "Cast"}) {
    add_untyped_sparse<sparse_types>(table, AllStorages{}, name, &map_stored_values);
  }
  add_sparse<sparse_types, Where::first>(table, AllStorages{}, "Pow", "",
                                         [](const auto& in) { return power(in.sparse(0), read_item(in[1])); });
}

}  // namespace

void add_sparse_arithmetic(const Table& table) {
  add_between_sparse(table);
  add_with_dense(table);
  add_zero_preserving(table);
  add_sparse<sparse_types>(table, AllStorages{}, "Min", "", [](const auto& in) {
    return joined_pair(in, [](const auto& a, const auto& b) { return minimum(a, b); });
  });
  add_sparse<sparse_types>(table, AllStorages{}, "Max", "", [](const auto& in) {
    return joined_pair(in, [](const auto& a, const auto& b) { return maximum(a, b); });
  });
  add_sparse<sparse_types>(table, AllStorages{}, "ReduceSum", "",
                           [](const auto& in) { return with_kept_axes(in, in.axes(), sum(in.sparse(0), in.axes())); });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
