#include <vector>

#include "sparse_table.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

namespace {

/// Calls `make(std::type_identity<Index>{})`.
template <class Make>
AnyTensor with_index_type(const Arguments& in, DType index, Make make) {
  if (index == DType::int32) return make(std::type_identity<std::int32_t>{});
  if (index == DType::int64) return make(std::type_identity<std::int64_t>{});
  fail<TypeError>("{}: indices are int32 or int64, not {}", in.name(), index);
}

/// Calls `make(first, second)` with the first two inputs, which are indices of one type.
template <class Make>
AnyTensor from_two_index_arrays(const Arguments& in, Make make) {
  const DType index = in.context().input(0).dtype();
  if (in.context().input(1).dtype() != index)
    fail<TypeError>("{}: the two arrays of indices have different types", in.name());
  return with_index_type(
      in, index, [&]<class Index>(std::type_identity<Index>) { return make(in.as<Index>(0), in.as<Index>(1)); });
}

void add_construction(const Table& table) {
  table.add<sparse_types>(
      "Csr(row_offsets: index, column_indices: index, values; shape: ints) -> matrix", "`csr`", [](const auto& in) {
        return from_two_index_arrays(
            in, [&](const auto& first, const auto& second) { return csr(in.extents("shape"), first, second, in[2]); });
      });
  table.add<sparse_types>(
      "Csc(column_offsets: index, row_indices: index, values; shape: ints) -> matrix", "`csc`", [](const auto& in) {
        return from_two_index_arrays(
            in, [&](const auto& first, const auto& second) { return csc(in.extents("shape"), first, second, in[2]); });
      });
  table.add<sparse_types>(
      "Coo(row_indices: index, column_indices: index, values; shape: ints) -> matrix", "`coo`", [](const auto& in) {
        return from_two_index_arrays(
            in, [&](const auto& first, const auto& second) { return coo(in.extents("shape"), first, second, in[2]); });
      });
  table.add<sparse_types>(
      "RowSparse(row_indices: index, values; shape: ints) -> tensor", "`row_sparse`", [](const auto& in) {
        return with_index_type(in, in.context().input(0).dtype(), [&]<class Index>(std::type_identity<Index>) {
          return row_sparse(in.extents("shape"), in.template as<Index>(0), in[1]);
        });
      });
}

/// The function for a conversion of a dense tensor.
#define TENSPAN_FROM_DENSE(op)                                                                                 \
  [](const auto& in) {                                                                                         \
    return with_index_type(in, in.attribute("index").dtype(),                                                  \
                           [&]<class Index>(std::type_identity<Index>) { return tenspan::op<Index>(in[0]); }); \
  }

void add_layout_changes(const Table& table) {
  table.add<sparse_types>("ToCsr(input; index: string = 'int32') -> matrix",
                          "`to_csr`; a sparse input keeps its index type", TENSPAN_FROM_DENSE(to_csr));
  table.add<sparse_types>("ToCsc(input; index: string = 'int32') -> matrix", "`to_csc`, likewise",
                          TENSPAN_FROM_DENSE(to_csc));
  table.add<sparse_types>("ToCoo(input; index: string = 'int32') -> matrix", "`to_coo`, likewise",
                          TENSPAN_FROM_DENSE(to_coo));
  table.add<sparse_types>("ToRowSparse(input; index: string = 'int64') -> tensor", "`to_row_sparse`, likewise",
                          TENSPAN_FROM_DENSE(to_row_sparse));
  add_sparse(table, AllStorages{}, "ToCsr", "", TENSPAN_SPARSE_UNARY(to_csr));
  add_sparse(table, AllStorages{}, "ToCsc", "", TENSPAN_SPARSE_UNARY(to_csc));
  add_sparse<sparse_types>(table, AllStorages{}, "ToCoo", "", TENSPAN_SPARSE_UNARY(to_coo));
  add_sparse<sparse_types>(table, AllStorages{}, "ToRowSparse", "", TENSPAN_SPARSE_UNARY(to_row_sparse));
  add_sparse<sparse_types>(table, AllStorages{}, "ToDense(input) -> tensor", "`to_dense`",
                           TENSPAN_SPARSE_UNARY(to_dense));
  add_sparse<sparse_types>(
      table, AllStorages{}, "CastIndices(input; to: string) -> output", "`astype_indices`", [](const auto& in) {
        return with_index_type(in, in.attribute("to").dtype(), [&]<class Index>(std::type_identity<Index>) {
          return astype_indices<Index>(in.sparse(0));
        });
      });
}

#undef TENSPAN_FROM_DENSE

template <class Sparse>
auto row_slice(const Sparse& in) {
  const auto is_only = [&](std::string_view key, std::int64_t value) {
    return !in.has(key) || in.attribute(key).integers() == std::vector{value};
  };
  if (in.extents("starts").size() != 1 || in.extents("ends").size() != 1 || !is_only("axes", 0) ||
      !is_only("steps", 1)) {
    fail<ValueError>("Slice: of a sparse matrix, only a run of rows can be taken");
  }
  return in.sparse(0).slice(range(in.extents("starts")[0], in.extents("ends")[0]));
}

template <class Sparse>
auto transposed(const Sparse& in) {
  if (in.has("perm") && in.extents("perm") != Shape{1, 0})
    fail<ValueError>("Transpose: for a sparse matrix, 'perm' must be [1, 0]");
  return in.sparse(0).transpose();
}

template <class Sparse>
auto side_by_side(const Sparse& in) {
  std::vector<decltype(in.sparse(0))> operands;
  operands.reserve(in.count());
  for (std::int64_t input = 0; input < in.count(); ++input) operands.push_back(in.sparse(input));
  return concatenate(operands, in.axis());
}

}  // namespace

void add_sparse_structure(const Table& table) {
  add_construction(table);
  add_layout_changes(table);
  add_sparse(table, AllStorages{}, "SumDuplicates(input) -> output", "`sum_duplicates`",
             TENSPAN_SPARSE_UNARY(sum_duplicates));
  add_sparse<sparse_types>(table, AllStorages{}, "EliminateZeros(input) -> output", "`eliminate_zeros`",
                           TENSPAN_SPARSE_UNARY(eliminate_zeros));
  add_sparse<sparse_types>(table, AllStorages{}, "Clone", "", TENSPAN_SPARSE_UNARY(clone));
  add_sparse<sparse_types>(table, MatrixStorages{}, "Transpose", "", [](const auto& in) { return transposed(in); });
  add_sparse<sparse_types>(table, CsrStorages{}, "Slice", "", [](const auto& in) { return row_slice(in); });
  add_sparse<sparse_types>(table, AllStorages{}, "Concat", "", [](const auto& in) { return side_by_side(in); });
  add_sparse<sparse_types, Where::first>(table, AllStorages{}, "Gather", "",
                                         [](const auto& in) { return take(in.sparse(0), in.indices(1), in.axis()); });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
