#pragma once

// Rows for the sparse layouts. Their functions take `SparseInputs`.

#include <cstdint>
#include <string_view>

#include "table.hpp"
#include "tenspan/sparse.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

template <class... Storages>
struct StorageList {};

using CsrStorages = StorageList<Csr<Here, std::int32_t>, Csr<Here, std::int64_t>>;
using CompressedStorages =
    StorageList<Csr<Here, std::int32_t>, Csr<Here, std::int64_t>, Csc<Here, std::int32_t>, Csc<Here, std::int64_t>>;
using RowStorages = StorageList<RowSparse<Here, std::int64_t>, RowSparse<Here, std::int32_t>>;
using MatrixStorages = StorageList<Csr<Here, std::int32_t>, Csr<Here, std::int64_t>, Csc<Here, std::int32_t>,
                                   Csc<Here, std::int64_t>, Coo<Here, std::int32_t>, Coo<Here, std::int64_t>>;
using AllStorages = StorageList<Csr<Here, std::int32_t>, Csr<Here, std::int64_t>, Csc<Here, std::int32_t>,
                                Csc<Here, std::int64_t>, Coo<Here, std::int32_t>, Coo<Here, std::int64_t>,
                                RowSparse<Here, std::int64_t>, RowSparse<Here, std::int32_t>>;

/// Which inputs are sparse.
enum class Where : std::uint8_t { all, first, second };

template <TypeSet Types, Where Sparse, class Storage, class Function>
constexpr KernelRow sparse_row() {
  KernelRow row{"", "", {Storage::name}, {}, {}};
  if (Sparse == Where::first) row.layouts[1] = "dense";
  if (Sparse == Where::second) row = {"", "", {"dense", Storage::name, "dense"}, {}, {}};
  fill<Types>(row.forward,
              []<class T>(std::type_identity<T>) { return &run<Function, SparseInputs<T, Storage>, void>; });
  return row;
}

/// Adds kernels for each storage, to an operator that has documentation here or in another row.
template <TypeSet Types = sparse_types, Where Sparse = Where::all, class... Storages, class Function>
void add_sparse(const Table& table, StorageList<Storages...> /*storages*/, std::string_view signature,
                std::string_view documentation, Function /*function*/) {
  static constexpr KernelRow rows[] = {sparse_row<Types, Sparse, Storages, Function>()...};
  for (const KernelRow& row : rows) table.add(row, signature, documentation);
}

/// Adds one function that serves every type and storage.
template <TypeSet Types, class... Storages>
void add_untyped_sparse(const Table& table, StorageList<Storages...> /*storages*/, std::string_view name,
                        KernelFunction function) {
  KernelRow row{};
  fill<Types>(row.forward, [function](auto /*type*/) { return function; });
  for (const std::string_view layout : {Storages::name...}) {
    row.layouts[0] = layout;
    table.add(row, name, "");
  }
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard

/// The function for an op that takes one sparse tensor, or two, and nothing else.
#define TENSPAN_SPARSE_UNARY(op) [](const auto& in) { return tenspan::op(in.sparse(0)); }
#define TENSPAN_SPARSE_BINARY(op) [](const auto& in) { return tenspan::op(in.sparse(0), in.sparse(1)); }
