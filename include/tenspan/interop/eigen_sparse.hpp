#pragma once

// Eigen's sparse matrices. A row-major one is a `Csr` tensor, and a column-major one a `Csc` tensor.

#include "tenspan/core/hide_macros.inl"

#include <Eigen/SparseCore>
#include <concepts>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include "tenspan/interop/owning.hpp"
#include "tenspan/sparse/create.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

template <class Object, class Plain = std::remove_cvref_t<Object>>
concept EigenCompressed = (Plain::Flags & Eigen::CompressedAccessBit) != 0;

template <class T, class Index, int Order>
using EigenSparseMatrix = Eigen::SparseMatrix<std::remove_const_t<T>, Order, Index>;

template <class Plain>
using eigen_sparse_owner_t = EigenSparseMatrix<typename Plain::Scalar, typename Plain::StorageIndex,
                                               Plain::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor>;

/// Whether a type is a `SparseMatrix`, or a user's class that derives from one.
template <class Object, class Plain = std::remove_cvref_t<Object>>
concept EigenSparseOwner = std::derived_from<Plain, eigen_sparse_owner_t<Plain>>;

/// A read-only `Ref` holds the value of any expression that it cannot refer to.
template <class Plain>
inline constexpr bool is_read_only_ref = false;
template <class Matrix, int Options, class Stride>
inline constexpr bool is_read_only_ref<Eigen::Ref<const Matrix, Options, Stride>> = true;

template <class Object>
void check_eigen_is_compressed(const Object& object) {
  if (object.outerIndexPtr() == nullptr) {
    fail<ValueError>("from_eigen: a sparse vector has no offsets to share; copy it to a SparseMatrix");
  }
  if (!object.isCompressed())
    fail<ValueError>("from_eigen: the matrix has gaps between its entries; call makeCompressed");
  if (object.outerIndexPtr()[0] != 0) {
    fail<ValueError>("from_eigen: the block's offsets do not start at 0; share the whole matrix, and slice the tensor");
  }
}

/// A tensor over an Eigen object's three arrays, each of which holds on to `keeper`.
template <class Object>
auto share_eigen_sparse(Object& object, const Memory& keeper) {
  static_assert(SparseIndex<typename Object::StorageIndex>, "the matrix's StorageIndex must be int32_t or int64_t");
  check_eigen_is_compressed(object);
  const auto array = [&](auto* data, std::int64_t length) {
    return keeper ? wrap(data, {length}, [keeper] {}) : wrap(data, {length});
  };
  const std::int64_t entries = object.outerIndexPtr()[object.outerSize()];
  const auto offsets = array(std::as_const(object).outerIndexPtr(), object.outerSize() + 1);
  const auto indices = array(std::as_const(object).innerIndexPtr(), entries);
  const auto values = array(object.valuePtr(), entries);
  constexpr Format format = Object::IsRowMajor ? Format::csr : Format::csc;
  return make_compressed<format>("from_eigen", {object.rows(), object.cols()}, offsets, indices, values,
                                 Sharing::required);
}

/// `lines` is the matrix itself for a row-major map, and its transpose for a column-major one.
template <int Order, class T, class S, class Index>
auto map_eigen_sparse(const Shape& shape, const Tensor<T, Csr<S, Index>>& lines) {
  using Matrix = EigenSparseMatrix<T, Index, Order>;
  using Map = Eigen::Map<std::conditional_t<std::is_const_v<T>, const Matrix, Matrix>>;
  static constexpr Index no_lines = 0;
  const Index* offsets = lines.extent(0) > 0 ? lines.row_offsets().data() : &no_lines;
  // A map whose values can be written takes its indices as writable too, but cannot change its pattern.
  const Map map(shape[0], shape[1], lines.nnz(), const_cast<Index*>(offsets),
                const_cast<Index*>(lines.column_indices().data()), lines.values().data());
  return Owning<Map>(map, Memory::foreign(lines.values().data(), lines.nnz() * sizeof(T), [lines] {}));
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// A tensor over the arrays of a `SparseMatrix`, or of a map, `Ref` or transpose of one. A temporary or moved matrix is
/// taken over. Any other arrays must outlive the tensor, and keep their pattern. Throws ValueError unless the matrix is
/// compressed and its indices are sorted.
template <detail::EigenCompressed Object>
auto from_eigen(Object&& object) {
  using Plain = std::remove_cvref_t<Object>;
  constexpr bool is_temporary = !std::is_lvalue_reference_v<Object>;
  static_assert(!is_temporary || !detail::is_read_only_ref<Plain>, "a temporary Ref may own its arrays: name it first");
  if constexpr (is_temporary && detail::EigenSparseOwner<Object>) {
    static_assert(!std::is_const_v<Object>, "a const matrix cannot be taken over: name it first");
    detail::check_eigen_is_compressed(object);
    auto owner = std::make_shared<detail::eigen_sparse_owner_t<Plain>>();
    owner->swap(object);
    return detail::share_eigen_sparse(*owner, Memory::foreign(nullptr, 0, [owner] {}));
  } else if constexpr (requires { Memory(object.memory()); }) {
    return detail::share_eigen_sparse(object, object.memory());
  } else {
    return detail::share_eigen_sparse(object, Memory());
  }
}

/// A tensor that owns an Eigen object's arrays: `release()` runs exactly once, as for `wrap`.
template <detail::EigenCompressed Object, std::invocable Release>
auto from_eigen(Object&& object, Release release) {
  static_assert(std::is_lvalue_reference_v<Object> || !detail::EigenSparseOwner<Object>,
                "a temporary matrix is taken over, and needs no release");
  return detail::share_eigen_sparse(object, Memory::foreign(nullptr, 0, std::move(release)));
}

/// A `Csr` tensor as a map of a row-major `SparseMatrix`, which keeps its arrays alive.
template <class T, detail::HostAccessible S, class Index>
auto to_eigen(const Tensor<T, Csr<S, Index>>& tensor) {
  return detail::map_eigen_sparse<Eigen::RowMajor>(tensor.shape(), tensor);
}

/// A `Csc` tensor as a map of a column-major `SparseMatrix`, which keeps its arrays alive.
template <class T, detail::HostAccessible S, class Index>
auto to_eigen(const Tensor<T, Csc<S, Index>>& tensor) {
  return detail::map_eigen_sparse<Eigen::ColMajor>(tensor.shape(), tensor.transpose());
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan

#include "tenspan/core/restore_macros.inl"
