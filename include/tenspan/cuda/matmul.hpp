#pragma once

// Strided matrix products in cuBLAS's terms. Only an operand that no safe leading dimension can express is copied.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "tenspan/core/matmul_plan.hpp"
#include "tenspan/core/tensor.hpp"
#include "tenspan/cuda/copy.hpp"
#include "tenspan/cuda/cublas.hpp"

namespace tenspan::detail {

inline namespace TENSPAN_BUILD {

/// Before CUDA 13.2, cuBLAS can give wrong results for a leading dimension of 2 GiB or more.
template <class T, std::int64_t LongestLeading = INT32_MAX / sizeof(T)>
class BlasMatmul {
  static constexpr int result = MatmulLoop::result;
  static constexpr int left = MatmulLoop::left;
  static constexpr int right = MatmulLoop::right;

 public:
  /// `has_one_row` says that any more rows in the loop were a batch of single ones.
  BlasMatmul(const char* op, int device, const MatmulLoop& loop, bool has_one_row, T* target, const T* first,
             const T* second)
      : op_(op), device_(device), loop_(loop), data_{target, first, second} {
    // A batch can repeat a row or a column, and can space single rows in ways that no leading dimension can.
    const bool is_awkward =
        has_one_row && loop_.rows.strides[left] > 0 && !(is_expressible(left) && is_expressible(result));
    if (loop_.depth.extent > 0 && (loop_.rows.strides[left] == 0 || is_awkward))
      loop_.batch.add_outer(std::exchange(loop_.rows, {}));
    if (loop_.depth.extent > 0 && loop_.columns.strides[right] == 0)
      loop_.batch.add_outer(std::exchange(loop_.columns, {}));
    loop_.batch.order_by(result);
    loop_.batch.merge_axes();
    for (int operand = 0; operand < 3; ++operand) data_[operand] += std::exchange(loop_.batch.offsets[operand], 0);
  }

  void run(compute_t<T> alpha, compute_t<T> beta) {
    // cuBLAS need not touch the result of a product with no depth, so that one becomes a product of zeros.
    if (loop_.depth.extent == 0) use_zero_operands();
    const TensorSpan<T, Cuda> target = span_of(result);
    for (const int operand : {left, right}) {
      if (!is_expressible(operand)) repack(operand, true);
    }
    const bool direct = is_expressible(result);
    if (!direct) repack(result, beta != compute_t<T>(0));
    const TensorSpan<const T, Cuda> product = span_of(result);
    multiply(alpha, beta);
    if (!direct) copy_kernel(Gpu{}, target, product);
  }

 private:
  /// The leading dimension of a matrix as a column-major one, if it is one that cuBLAS can take.
  static std::optional<std::int64_t> leading_dimension(const LoopAxis& rows, const LoopAxis& columns, int operand) {
    if (rows.extent > 1 && rows.strides[operand] != 1) return std::nullopt;
    const std::int64_t leading = columns.extent > 1 ? columns.strides[operand] : rows.extent;
    return leading >= rows.extent && leading <= LongestLeading ? std::optional(leading) : std::nullopt;
  }

  std::pair<LoopAxis&, LoopAxis&> axes_of(int operand) {
    return {operand == right ? loop_.depth : loop_.rows, operand == left ? loop_.depth : loop_.columns};
  }

  /// Calls `visit` with each axis that an operand has, outermost first as a copy of it lies. That is row-major, unless
  /// a row is too long for a leading dimension; no device has room for a matrix whose columns are too.
  void for_each_axis(int operand, auto visit) {
    for (int index = loop_.batch.rank - 1; index >= 0; --index) {
      if (loop_.batch.axes[index].strides[operand] != 0) visit(loop_.batch.axes[index]);
    }
    const auto [rows, columns] = axes_of(operand);
    const bool by_rows = columns.extent <= LongestLeading;
    for (LoopAxis* axis : {by_rows ? &rows : &columns, by_rows ? &columns : &rows}) {
      if (axis->extent > 1) visit(*axis);
    }
  }

  TensorSpan<T, Cuda> span_of(int operand) {
    LayoutBuilder layout;
    for_each_axis(operand, [&](const LoopAxis& axis) { layout.add(axis.extent, axis.strides[operand]); });
    return {const_cast<T*>(data_[operand]), layout.finish(op_), device_};
  }

  /// cuBLAS's complex types are aligned to their size, and `std::complex` only to half of it.
  bool is_expressible(int operand) {
    const auto [rows, columns] = axes_of(operand);
    return reinterpret_cast<std::uintptr_t>(data_[operand]) % sizeof(T) == 0 &&
           (leading_dimension(rows, columns, operand) || leading_dimension(columns, rows, operand));
  }

  /// Puts new, contiguous memory in an operand's place.
  void repack(int operand, bool with_values) {
    const TensorSpan<T, Cuda> given = span_of(operand);
    const auto packed = allocate_tensor<T, Cuda>(op_, given.shape(), device_);
    if (with_values) copy_kernel(Gpu{}, packed.tensor_span(), given.const_tensor_span());
    std::int64_t index = 0;
    for_each_axis(operand, [&](LoopAxis& axis) { axis.strides[operand] = packed.strides()[index++]; });
    data_[operand] = packed.data();
    spare_[operand] = packed.memory();
  }

  void use_zero_operands() {
    const auto zeros = allocate_tensor<T, Cuda>(op_, {std::max(loop_.rows.extent, loop_.columns.extent)}, device_);
    copy_kernel(Gpu{}, zeros.tensor_span(), Constant<T>{});
    loop_.depth.extent = loop_.rows.strides[left] = loop_.columns.strides[right] = 1;
    data_[left] = data_[right] = zeros.data();
    spare_[left] = zeros.memory();
  }

  /// Takes from the batch its longest axis along which no operand runs backwards, for cuBLAS to loop over. A
  /// broadcast input has a stride of 0 there. cuBLAS is widely relied on to take that, though its manual asks for more.
  LoopAxis take_batch_axis() {
    LoopAxis none;
    LoopAxis* best = &none;
    for (LoopAxis& axis : loop_.batch.axes) {
      const bool in_use = &axis - loop_.batch.axes < loop_.batch.rank;
      if (in_use && axis.strides[left] >= 0 && axis.strides[right] >= 0 && axis.extent > best->extent) best = &axis;
    }
    const LoopAxis taken = *best;
    best->extent = 1;
    return taken;
  }

  BlasMatrices matrices(int operand, bool transposed, std::int64_t offset, const LoopAxis& batch) {
    const auto [first, second] = axes_of(operand);
    const LoopAxis& rows = transposed ? second : first;
    const LoopAxis& columns = transposed ? first : second;
    const std::optional<std::int64_t> plain = leading_dimension(rows, columns, operand);
    return {data_[operand] + offset, plain ? CUBLAS_OP_N : CUBLAS_OP_T,
            plain ? *plain : *leading_dimension(columns, rows, operand), batch.strides[operand]};
  }

  /// A row-major result is the column-major product of the transposes, in the other order.
  void multiply(compute_t<T> alpha, compute_t<T> beta) {
    const bool swapped = leading_dimension(loop_.columns, loop_.rows, result).has_value();
    const LoopAxis batch = take_batch_axis();
    const Blas blas(op_, device_);
    alignas(16) const compute_t<T> scalars[] = {alpha, beta};
    for (std::int64_t index = 0; index < loop_.batch.count_from(0); ++index) {
      std::int64_t offsets[max_operands]{};
      loop_.batch.locate(0, index, offsets);
      const auto part = [&](int operand) { return matrices(operand, swapped, offsets[operand], batch); };
      const BlasProduct product{dtype_of<T>,
                                (swapped ? loop_.columns : loop_.rows).extent,
                                (swapped ? loop_.rows : loop_.columns).extent,
                                loop_.depth.extent,
                                batch.extent,
                                scalars,
                                scalars + 1,
                                part(swapped ? right : left),
                                part(swapped ? left : right),
                                part(result)};
      beta == compute_t<T>(0) ? blas.multiply(product) : blas.multiply_and_add(product);
    }
  }

  const char* op_;
  int device_;
  MatmulLoop loop_;
  const T* data_[3];
  Memory spare_[3];
};

/// `result = alpha * left * right + beta * result`. A zero beta leaves the result unread.
template <Inexact T, class S>
void matmul_kernel(Gpu /*backend*/, const char* op, const MatmulPlan& plan, compute_t<T> alpha,
                   const TensorSpan<const T, S>& left, const TensorSpan<const T, S>& right, compute_t<T> beta,
                   const TensorSpan<T, S>& result) {
  if (result.empty()) return;
  if (plan.depth == 0 && beta == compute_t<T>(0)) return copy_kernel(Gpu{}, result, Constant<T>{});
  const MatmulLoop loop = plan_matmul_loop(plan, result.layout(), left.layout(), right.layout());
  BlasMatmul<T>(op, result.device(), loop, plan.rows == 1, result.data(), left.data(), right.data())
      .run(plan.depth > 0 ? alpha : compute_t<T>(1), beta);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan::detail
