#include "sparse_table.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

namespace {

void add_embeddings(const Table& table) {
  table.add<real_floats>(
      "GatherGradient(indices: index, gradient; shape: ints) -> table_gradient", "`gather_rows_gradient`",
      [](const auto& in) { return gather_rows_gradient(in.extents("shape"), in.indices(0), in[1]); });
  table.add<real_floats>("ScatterAddRows(table, indices: index, rows, weights?) -> output", "`scatter_add_rows`",
                         [](const auto& in) {
                           return in.has(3) ? scatter_add_rows(in[0], in.indices(1), in[2], in[3])
                                            : scatter_add_rows(in[0], in.indices(1), in[2]);
                         });
  table.add<real_floats>("SegmentSum(values, segments: index; count: int) -> sums", "`segment_sum`",
                         [](const auto& in) { return segment_sum(in[0], in.indices(1), in.integer("count")); });
  table.add<real_floats>("SegmentMean(values, segments: index; count: int) -> means", "`segment_mean`",
                         [](const auto& in) { return segment_mean(in[0], in.indices(1), in.integer("count")); });
}

}  // namespace

void add_sparse_products(const Table& table) {
  add_sparse<sparse_types, Where::first>(table, AllStorages{}, "MatMul", "",
                                         [](const auto& in) { return matmul(in.sparse(0), in[1], in.out()); });
  add_sparse<sparse_types, Where::second>(table, AllStorages{}, "MatMul", "",
                                          [](const auto& in) { return matmul(in[0], in.sparse(1), in.out()); });
  add_sparse<sparse_types>(table, MatrixStorages{}, "MatMul", "", TENSPAN_SPARSE_BINARY(matmul));
  add_sparse<sparse_types, Where::first>(table, CompressedStorages{}, "RowSparseMatMul(a, b) -> product",
                                         "`row_sparse_matmul`",
                                         [](const auto& in) { return row_sparse_matmul(in.sparse(0), in[1]); });
  add_embeddings(table);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
