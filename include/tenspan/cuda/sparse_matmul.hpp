#pragma once

// Sparse products in cuSPARSE's terms. Only an operand that it cannot take, or is known to get wrong, is copied.

#include <algorithm>
#include <complex>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "tenspan/core/tensor.hpp"
#include "tenspan/cuda/copy.hpp"
#include "tenspan/cuda/cusparse_by_dense.hpp"
#include "tenspan/cuda/cusparse_by_sparse.hpp"

namespace tenspan::detail {

template <class T>
concept CusparseElement = OneOf<T, float, double, std::complex<float>, std::complex<double>>;

/// The most columns for one call. Before CUDA 13.1 Update 1, about a million overflow a grid, and give zeros with no
/// error.
inline constexpr std::int64_t most_cusparse_columns = 1 << 17;

inline bool suits_cusparse(const void* data) {
  return reinterpret_cast<std::uintptr_t>(data) % cusparse_alignment == 0;
}

inline void copy_bytes(int device, void* target, const void* source, std::size_t bytes) {
  const Queue queue(device);
  TENSPAN_CUDA_CALL(cudaMemcpyAsync, target, source, bytes, cudaMemcpyDeviceToDevice, queue.stream());
}

/// A matrix that is not empty as cuSPARSE can take it where it lies, if it can. One column must be contiguous.
template <class T, class S>
std::optional<CusparseDense> as_cusparse_dense(const TensorSpan<T, S>& span) {
  if (!suits_cusparse(span.data())) return std::nullopt;
  const std::int64_t rows = span.shape()[0];
  const std::int64_t columns = span.shape()[1];
  const std::int64_t row_stride = span.strides()[0];
  const std::int64_t column_stride = span.strides()[1];
  if (columns > 1 && column_stride == 1 && (rows == 1 || row_stride >= columns)) {
    return CusparseDense{dtype_of<T>, rows, columns, rows > 1 ? row_stride : columns, CUSPARSE_ORDER_ROW, span.data()};
  }
  if ((rows == 1 || row_stride == 1) && (columns == 1 || column_stride >= rows)) {
    return CusparseDense{dtype_of<T>,        rows,       columns, columns > 1 ? column_stride : rows,
                         CUSPARSE_ORDER_COL, span.data()};
  }
  return std::nullopt;
}

inline namespace TENSPAN_BUILD {

/// A sparse operand with aligned arrays. Those of a slice of rows may start anywhere, and are then copied.
template <class T, class Index>
class AlignedSparse {
 public:
  AlignedSparse(const char* op, const CompressedSpan<T, Index>& given)
      : op_(op),
        device_(given.lines.device),
        matrix_{dtype_of<T>,
                sizeof(Index) == 4 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I,
                given.lines.count,
                given.width,
                given.lines.entries,
                aligned(given.lines.offsets, given.lines.count + 1, spare_[0]),
                aligned(given.indices, given.lines.entries, spare_[1]),
                aligned(given.values, given.lines.entries, spare_[2])} {}

  [[nodiscard]] const CusparseCsr& matrix() const { return matrix_; }

 private:
  template <class Item>
  const void* aligned(const Item* data, std::int64_t count, Memory& spare) const {
    if (suits_cusparse(data)) return data;
    const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(Item);
    spare = allocate_in<Cuda>(op_, bytes, cusparse_alignment, device_);
    copy_bytes(device_, spare.data(), data, bytes);
    return spare.data();
  }

  const char* op_;
  int device_;
  Memory spare_[3];
  CusparseCsr matrix_;
};

/// One call of cuSPARSE. An operand that cuSPARSE cannot take is replaced by new, row-major memory.
template <class T>
void call_cusparse(const char* op, const CusparseCsr& left, bool transposed, TensorSpan<const T, Cuda> right,
                   const TensorSpan<T, Cuda>& result) {
  const int device = result.device();
  Memory spare[2];
  const auto stand_in = [&](const Shape& shape, Memory& memory) {
    const auto packed = allocate_tensor<T, Cuda>(op, shape, device);
    memory = packed.memory();
    return packed.tensor_span();
  };
  if (!as_cusparse_dense(right)) {
    const TensorSpan<T, Cuda> packed = stand_in(right.shape(), spare[0]);
    copy_kernel(Gpu{}, packed, right);
    right = packed.const_tensor_span();
  }
  const bool direct = as_cusparse_dense(result).has_value();
  const TensorSpan<T, Cuda> product = direct ? result : stand_in(result.shape(), spare[1]);
  const auto clear = [&] { copy_kernel(Gpu{}, product, Constant<T>{}); };
  const CusparseOp shared{op, device, blas_type(dtype_of<T>)};
  if (result.shape()[1] == 1) {
    cusparse_by_vector(shared, left, *as_cusparse_dense(right), *as_cusparse_dense(product), clear);
  } else {
    cusparse_by_matrix(shared, left, transposed, *as_cusparse_dense(right), *as_cusparse_dense(product), clear);
  }
  if (!direct) copy_kernel(Gpu{}, result, product.const_tensor_span());
}

/// Before CUDA 13.3 Update 1, the product of a transposed matrix and a vector can be wrong. So the vector is made both
/// columns of a matrix, which cuSPARSE cannot take for a vector.
template <class T>
void multiply_transposed_by_vector(const char* op, const CusparseCsr& left, const TensorSpan<const T, Cuda>& right,
                                   const TensorSpan<T, Cuda>& result) {
  const auto twice = allocate_tensor<T, Cuda>(op, {2, left.rows}, result.device());
  const auto products = allocate_tensor<T, Cuda>(op, {2, left.columns}, result.device());
  copy_kernel(Gpu{}, twice.tensor_span(), right.transpose());
  call_cusparse(op, left, true, twice.const_tensor_span().transpose(), products.tensor_span().transpose());
  copy_kernel(Gpu{}, result, products.const_tensor_span().transpose().slice_axis(1, range(0, 1)));
}

/// The one algorithm for a vector that repeats bit for bit is reported faulty for a matrix of one row, so that gets a
/// second, empty one.
template <class Index, class T>
void multiply_row_by_vector(const char* op, CusparseCsr left, const TensorSpan<const T, Cuda>& right,
                            const TensorSpan<T, Cuda>& result) {
  const auto offsets = allocate_tensor<Index, Cuda>(op, {3}, result.device());
  const auto products = allocate_tensor<T, Cuda>(op, {2, 1}, result.device());
  const auto* given = static_cast<const Index*>(left.offsets);
  copy_bytes(result.device(), offsets.data(), given, 2 * sizeof(Index));
  copy_bytes(result.device(), offsets.data() + 2, given + 1, sizeof(Index));
  left.rows = 2;
  left.offsets = offsets.data();
  call_cusparse(op, left, false, right, products.tensor_span());
  copy_kernel(Gpu{}, result, products.const_tensor_span().slice_axis(0, range(0, 1)));
}

/// One call's worth of columns.
template <class Index, class T>
void multiply_on_cusparse(const char* op, const CusparseCsr& left, bool transposed,
                          const TensorSpan<const T, Cuda>& right, const TensorSpan<T, Cuda>& result) {
  const bool by_vector = result.shape()[1] == 1;
  if (by_vector && transposed) return multiply_transposed_by_vector(op, left, right, result);
  if (by_vector && left.rows == 1) return multiply_row_by_vector<Index>(op, left, right, result);
  call_cusparse(op, left, transposed, right, result);
}

/// `result = left * right`, or the same with the transpose of `left`, whose lines are sorted and have no repeats.
template <CusparseElement T, class Index, class S>
void sparse_matmul_kernel(Gpu /*backend*/, const char* op, const CompressedSpan<T, Index>& left, bool transposed,
                          const TensorSpan<const T, S>& right, const TensorSpan<T, S>& result) {
  const TensorSpan<const T, Cuda> source(right.data(), right.layout(), right.device());
  const TensorSpan<T, Cuda> target(result.data(), result.layout(), result.device());
  if (target.empty() || left.lines.entries == 0) return copy_kernel(Gpu{}, target, Constant<T>{});
  const AlignedSparse<T, Index> sparse(op, left);
  if (target.shape()[1] <= most_cusparse_columns)
    return multiply_on_cusparse<Index>(op, sparse.matrix(), transposed, source, target);
  // Each part allocates, and a failure of that must leave the result as it was.
  const auto whole = allocate_tensor<T, Cuda>(op, target.shape(), target.device());
  for (std::int64_t first = 0; first < target.shape()[1]; first += most_cusparse_columns) {
    const auto columns = range(first, first + most_cusparse_columns);
    multiply_on_cusparse<Index>(op, sparse.matrix(), transposed, source.slice_axis(1, columns),
                                whole.tensor_span().slice_axis(1, columns));
  }
  copy_kernel(Gpu{}, target, whole.const_tensor_span());
}

/// The product of two sparse matrices, with sorted lines. It waits for the number of entries, and calls `allocate`
/// once. `offsets` and the arrays that `allocate` gives must each start an allocation, and so be aligned.
template <CusparseElement T>
void sparse_product_kernel(Gpu /*backend*/, const char* op, const CompressedSpan<T, std::int32_t>& left,
                           const CompressedSpan<T, std::int32_t>& right, std::int32_t* offsets,
                           std::type_identity_t<FunctionRef<EntrySpace<T, std::int32_t>(std::int64_t)>> allocate) {
  const auto allocate_untyped = [&](std::int64_t entries) {
    const EntrySpace<T, std::int32_t> space = allocate(entries);
    return EntrySpace<void, std::int32_t>{space.indices, space.values};
  };
  if (left.lines.entries == 0 || right.lines.entries == 0) {
    allocate(0);
  } else {
    const AlignedSparse<T, std::int32_t> first(op, left);
    const AlignedSparse<T, std::int32_t> second(op, right);
    const CusparseOp shared{op, left.lines.device, blas_type(dtype_of<T>)};
    if (cusparse_by_sparse(shared, first.matrix(), second.matrix(), offsets).write(allocate_untyped) > 0) return;
  }
  const Queue queue(left.lines.device);
  const std::size_t bytes = static_cast<std::size_t>(left.lines.count + 1) * sizeof(std::int32_t);
  TENSPAN_CUDA_CALL(cudaMemsetAsync, offsets, 0, bytes, queue.stream());
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan::detail
