#pragma once

// libtorch's sparse tensors on the CPU: CSR, CSC, and COO, whose form with one sparse axis is a `RowSparse`.

#include "tenspan/core/hide_macros.inl"

#include <ATen/ops/_sparse_compressed_tensor_unsafe.h>
#include <ATen/ops/_sparse_coo_tensor_unsafe.h>

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "tenspan/interop/torch.hpp"
#include "tenspan/sparse/create.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

inline void check_torch_layout(const at::Tensor& tensor, at::Layout layout, std::int64_t sparse_axes, const char* fix) {
  if (!tensor.defined()) fail<ValueError>("from_torch: the tensor is undefined");
  if (!tensor.is_cpu()) fail<TypeError>("from_torch: the tensor is a {}, not one on the CPU", tensor.toString());
  if (tensor.layout() != layout) {
    fail<TypeError>("from_torch: the layout is {}, not {}; call {}", c10::str(tensor.layout()), c10::str(layout), fix);
  }
  if (tensor.sparse_dim() != sparse_axes) {
    fail<ShapeError>("from_torch: the tensor has {} sparse axes, not {}; one is a RowSparse, and two are a Coo",
                     tensor.sparse_dim(), sparse_axes);
  }
  if (sparse_axes == 2 && tensor.dim() != 2) {
    fail<ShapeError>("from_torch: shape {} has batch or dense axes; select one matrix", Shape(tensor.sizes().vec()));
  }
}

/// One of the arrays of a sparse tensor.
template <class T>
Tensor<T> share_torch_array(const at::Tensor& array, const char* name) {
  const AnyTensor shared = from_torch(array);
  if (shared.dtype() != dtype_of<T>) {
    fail<TypeError>("from_torch: the {} are {}, not {}; ask for that type", name, shared.dtype(), dtype_of<T>);
  }
  if (!array.is_contiguous()) {
    fail<ValueError>("from_torch: the {} are not contiguous; build the tensor from arrays that are", name);
  }
  return shared.as<T>();
}

template <Format Kind, class T, class Index>
auto share_torch_compressed(const at::Tensor& tensor, const at::Tensor& offsets, const at::Tensor& indices) {
  return make_compressed<Kind>("from_torch", Shape(tensor.sizes().vec()),
                               share_torch_array<const Index>(offsets, "indices"),
                               share_torch_array<const Index>(indices, "indices"),
                               share_torch_array<T>(tensor.values(), "values"), Sharing::required);
}

template <class T, class Index>
auto share_torch_sparse(const at::Tensor& tensor, Csr<Host, Index> /*storage*/) {
  check_torch_layout(tensor, at::kSparseCsr, 2, "to_sparse_csr");
  return share_torch_compressed<Format::csr, T, Index>(tensor, tensor.crow_indices(), tensor.col_indices());
}

template <class T, class Index>
auto share_torch_sparse(const at::Tensor& tensor, Csc<Host, Index> /*storage*/) {
  check_torch_layout(tensor, at::kSparseCsc, 2, "to_sparse_csc");
  return share_torch_compressed<Format::csc, T, Index>(tensor, tensor.ccol_indices(), tensor.row_indices());
}

template <class Index>
auto share_torch_coordinates(const at::Tensor& tensor, std::int64_t axis) {
  static_assert(sizeof(Index) == 8, "torch's COO indices have 64 bits: ask for a storage with int64_t indices");
  return share_torch_array<const Index>(tensor._indices().select(0, axis), "indices");
}

template <class T, class Index>
auto share_torch_sparse(const at::Tensor& tensor, Coo<Host, Index> /*storage*/) {
  check_torch_layout(tensor, at::kSparse, 2, "to_sparse");
  return wrap_coo(Shape(tensor.sizes().vec()), share_torch_coordinates<Index>(tensor, 0),
                  share_torch_coordinates<Index>(tensor, 1), share_torch_array<T>(tensor._values(), "values"));
}

template <class T, class Index>
auto share_torch_sparse(const at::Tensor& tensor, RowSparse<Host, Index> /*storage*/) {
  check_torch_layout(tensor, at::kSparse, 1, "to_sparse(1)");
  return wrap_row_sparse(Shape(tensor.sizes().vec()), share_torch_coordinates<Index>(tensor, 0),
                         share_torch_array<T>(tensor._values(), "values"));
}

/// torch has no read-only tensors, so the caller must not write these.
template <class Index, class S>
at::Tensor indices_to_torch(const Tensor<const Index, Dense<S>>& indices) {
  return to_torch(Tensor<Index, Dense<S>>(indices.memory(), const_cast<Index*>(indices.data()), indices.layout(), 0));
}

inline at::Tensor compressed_to_torch(const Shape& shape, at::Layout layout, const at::Tensor& offsets,
                                      const at::Tensor& indices, const at::Tensor& values) {
  // A default tensor has no offsets, where torch wants one.
  return at::_sparse_compressed_tensor_unsafe(offsets.numel() > 0 ? offsets : offsets.new_zeros({1}), indices, values,
                                              {shape.begin(), shape.end()}, values.options().layout(layout));
}

template <class Index, class S>
at::Tensor coordinates_to_torch(const Shape& shape, const Tensor<const Index, Dense<S>>& indices,
                                const at::Tensor& values) {
  static_assert(sizeof(Index) == 8, "torch's COO indices have 64 bits: convert with astype_indices<std::int64_t>");
  return at::_sparse_coo_tensor_unsafe(indices_to_torch(indices), values, {shape.begin(), shape.end()},
                                       values.options().layout(at::kSparse));
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// Shares a sparse CPU tensor's arrays, and keeps them alive: `from_torch<float, Csr<Host, std::int64_t>>(tensor)`.
/// Throws TypeError for another device, layout or type, and ValueError for arrays that cannot be shared.
template <Element T, Storage S>
  requires SparseOperand<Tensor<T, S>> && std::same_as<typename S::space, Host>
Tensor<T, S> from_torch(const at::Tensor& tensor) {
  return detail::share_torch_sparse<T>(tensor, S{});
}

// Each of these shares a tensor's arrays with torch, which keeps them alive and must not change the indices. They throw
// ValueError for read-only values.

/// A `Csr` tensor in torch's layout of that name.
template <class T, detail::HostAccessible S, class Index>
at::Tensor to_torch(const Tensor<T, Csr<S, Index>>& tensor) {
  return detail::compressed_to_torch(tensor.shape(), at::kSparseCsr, detail::indices_to_torch(tensor.row_offsets()),
                                     detail::indices_to_torch(tensor.column_indices()), to_torch(tensor.values()));
}

/// A `Csc` tensor in torch's layout of that name.
template <class T, detail::HostAccessible S, class Index>
at::Tensor to_torch(const Tensor<T, Csc<S, Index>>& tensor) {
  return detail::compressed_to_torch(tensor.shape(), at::kSparseCsc, detail::indices_to_torch(tensor.column_offsets()),
                                     detail::indices_to_torch(tensor.row_indices()), to_torch(tensor.values()));
}

/// A `Coo` tensor in torch's layout of that name, which has both lists of indices in one array. Throws ValueError
/// unless the columns follow the rows in memory.
template <class T, detail::HostAccessible S, class Index>
at::Tensor to_torch(const Tensor<T, Coo<S, Index>>& tensor) {
  const Index* rows = tensor.row_indices().data();
  if (tensor.nnz() > 0 && tensor.column_indices().data() != rows + tensor.nnz()) {
    detail::fail<ValueError>(
        "to_torch: torch needs a COO tensor's rows and columns in one array; make it from the two rows of a tensor of "
        "shape (2, {}), or use to_csr",
        tensor.nnz());
  }
  const auto indices = wrap(rows, {2, tensor.nnz()}, [tensor] {});
  return detail::coordinates_to_torch(tensor.shape(), indices, to_torch(tensor.values()));
}

/// A `RowSparse` tensor as a COO one with one sparse axis, which is what torch's embeddings have as their gradient.
template <class T, detail::HostAccessible S, class Index>
at::Tensor to_torch(const Tensor<T, RowSparse<S, Index>>& tensor) {
  return detail::coordinates_to_torch(tensor.shape(), tensor.row_indices().unsqueeze(0), to_torch(tensor.values()));
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan

#include "tenspan/core/restore_macros.inl"
