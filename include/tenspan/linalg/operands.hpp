#pragma once

// From an op's operands to a backend's job.

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "tenspan/cpu/linalg/kernels.hpp"
#include "tenspan/linalg/failure.hpp"
#include "tenspan/ops/create.hpp"
#include "tenspan/ops/views.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// An operand's element type, or a stand-in after the compile error for a wrong one.
template <class A>
using factored_t = std::conditional_t<Factorable<element_t<A>>, element_t<A>, double>;

template <class T>
consteval bool require_factorable() {
  static_assert(Factorable<T>, "linear algebra needs float, double or complex elements: convert with astype<double>");
  return Factorable<T>;
}

/// For a matrix, or a batch of them.
inline void require_equal_sides(const char* op, const Shape& shape) {
  if (shape[-2] != shape[-1]) fail<ShapeError>("{}: the matrix of shape {} is not square", op, shape);
}

/// Whether an op runs only on the host.
enum class Spaces : std::uint8_t { any, host };

/// An operand's matrices on one axis. They are copied if the strides of its batch allow nothing else.
template <class T, class S>
class MatrixOperand {
 public:
  using Element = T;
  using Space = S;
  template <class U>
  using Result = Tensor<U, Dense<S>>;

  MatrixOperand(const char* op, const TensorSpan<const T, S>& span) : op_(op), shape_(span.shape()) {
    if (span.rank() < 2) fail<ShapeError>("{}: shape {} is not a matrix or a batch of them", op, span.shape());
    matrices_ = {span.data(), 1, shape_[-2], shape_[-1], 0, span.strides()[-2], span.strides()[-1], span.device()};
    if (span.rank() > 2) merge_batch(span);
  }

  [[nodiscard]] const char* op() const { return op_; }
  [[nodiscard]] const Matrices<T>& matrices() const { return matrices_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] std::int64_t rows() const { return matrices_.rows; }
  [[nodiscard]] std::int64_t columns() const { return matrices_.columns; }
  [[nodiscard]] std::int64_t shorter_side() const { return std::min(rows(), columns()); }
  [[nodiscard]] bool empty() const { return matrices_.count == 0 || shorter_side() == 0; }

  void require_square() const { require_equal_sides(op_, shape_); }

  /// The batch's shape, followed by the extents.
  template <class... Extents>
  [[nodiscard]] Shape batch_with(Extents... extents) const {
    Shape shape = shape_.part(0, shape_.size() - 2);
    (shape.push_back(extents), ...);
    return shape;
  }

  /// An uninitialised result of that shape.
  template <class U = T, class... Extents>
  [[nodiscard]] Result<U> allocate(Extents... extents) const {
    return allocate_tensor<U, S>(op_, batch_with(extents...), matrices_.device);
  }

  /// Runs a job, unless there are no elements, and throws for the first matrix that fails if told to.
  template <class Job>
  void run(const Job& job, bool throws = true) const {
    if (empty()) return;
    const FirstFailure failure = linalg_kernel(typename S::backend{}, op_, job);
    if (failure.status != linalg::Status::ok && throws) refuse_matrix(op_, shape_, failure);
  }

 private:
  [[gnu::noinline]] void merge_batch(const TensorSpan<const T, S>& span) {
    matrices_.count = product(shape_, 0, span.rank() - 2);
    const Shape merged{matrices_.count, rows(), columns()};
    if (const auto layout = reshape_layout(op_, span.layout(), merged)) {
      matrices_.batch_stride = layout->strides()[0];
      return;
    }
    const auto copy = cloned(op_, span);
    copy_ = copy.memory();
    matrices_ = {copy.data(), matrices_.count, rows(), columns(), rows() * columns(), columns(), 1, span.device()};
  }

  const char* op_;
  Shape shape_;
  Matrices<T> matrices_;
  Memory copy_;
};

template <Spaces Where = Spaces::any, DenseOperand A>
auto matrix_operand(const char* op, const A& a) {
  constexpr bool is_placed = Where == Spaces::any || HostAccessible<space_t<A>>;
  static_assert(is_placed, "this op runs only on the host: copy the matrix there with to<Host>");
  if constexpr (is_placed && require_factorable<element_t<A>>()) {
    return MatrixOperand<element_t<A>, space_t<A>>(op, const_span(a));
  } else {
    return MatrixOperand<factored_t<A>, Host>(op, {});
  }
}

template <Spaces Where = Spaces::any, DenseOperand A>
auto square_operand(const char* op, const A& a) {
  auto operand = matrix_operand<Where>(op, a);
  operand.require_square();
  return operand;
}

/// Fills a batch with identity matrices.
template <class T, class S>
void write_identities(const Tensor<T, Dense<S>>& batch) {
  copy(0, into(batch));
  copy(1, into(batch.diagonal(0, -2, -1)));
}

/// The right-hand sides of a batch of systems, one matrix of them for each matrix of the batch. Where broadcasting
/// gives a matrix several, they stand side by side, so that it is factored once.
template <class T, class S>
class RightSides {
 public:
  /// `a` is the shape of the matrices.
  RightSides(const char* op, const Shape& a, int device, const TensorSpan<const T, S>& b)
      : op_(op), is_vector_(b.rank() == 1), device_(device) {
    if (b.rank() == 0 || b.shape()[is_vector_ ? 0 : -2] != a[-2]) refuse(a, b.shape());
    check_same_device(op, device, b.device());
    if (a.size() > 2 || b.rank() > 2) {
      arrange(a.part(0, a.size() - 2), is_vector_ ? b.unsqueeze(1) : b);
    } else {
      columns_ = is_vector_ ? 1 : b.shape()[1];
      matrices_ = {b.data(), 1, a[-2], columns_, 0, b.strides()[0], is_vector_ ? 1 : b.strides()[1], device};
    }
  }

  [[nodiscard]] const Matrices<T>& matrices() const { return matrices_; }

  /// Room for a kernel to write so many rows for each matrix of right-hand sides.
  template <class U = T>
  [[nodiscard]] Tensor<U, Dense<S>> allocate(std::int64_t rows) const {
    if (order_.empty()) return allocate_tensor<U, S>(op_, result_shape(rows), device_);
    return allocate_tensor<U, S>(op_, arranged_shape(rows), device_);
  }

  /// Turns that into the result.
  template <class U>
  void finish(Tensor<U, Dense<S>>& written, std::int64_t rows) const {
    if (order_.empty()) return;
    auto result = allocate_tensor<U, S>(op_, result_shape(rows), device_);
    copy(written, into(result.permute(order_)));
    written = std::move(result);
  }

 private:
  [[noreturn, gnu::noinline]] void refuse(const Shape& a, const Shape& b) const {
    fail<ShapeError>(
        "{}: a matrix of shape {} needs right-hand sides of {} rows, but their shape is {}{}", op_, a, a[-2], b,
        b.size() > 1 && b[-1] == a[-2] ? "; for a batch of vectors, add a last axis with unsqueeze(-1)" : "");
  }

  [[nodiscard]] Shape result_shape(std::int64_t rows) const {
    Shape shape = batch_;
    shape.push_back(rows);
    if (!is_vector_) shape.push_back(columns_);
    return shape;
  }

  [[nodiscard]] Shape arranged_shape(std::int64_t rows) const {
    const Shape plain = result_shape(rows);
    Shape shape;
    for (const std::int64_t axis : order_) shape.push_back(plain[axis]);
    return shape;
  }

  [[gnu::noinline]] void arrange(const Shape& own, const TensorSpan<const T, S>& b) {
    const std::int64_t rows = b.extent(-2);
    columns_ = b.extent(-1);
    batch_ = broadcast_shapes(op_, own, b.shape().part(0, b.rank() - 2));
    const std::int64_t rank = batch_.size();
    Axes shared;
    std::int64_t width = columns_;
    for (std::int64_t axis = 0; axis < rank; ++axis) {
      const bool is_shared = batch_[axis] != (rank - axis <= own.size() ? own[axis - rank] : 1);
      (is_shared ? shared : order_).push_back(axis);
      if (is_shared) width = checked_multiply(op_, width, batch_[axis]);
    }
    order_ = order_.joined(rank).joined(shared).joined(rank + 1);
    const auto whole = b.broadcast_to(batch_.joined({rows, columns_})).permute(order_);
    const auto sides = reshaped(op_, whole, {product(own, 0, own.size()), rows, width});
    copy_ = sides.memory();
    matrices_ = {sides.data(),    sides.extent(0), rows,   width, sides.stride(0),
                 sides.stride(1), sides.stride(2), device_};
    if (shared.empty()) order_ = {};
  }

  const char* op_;
  bool is_vector_;
  int device_;
  std::int64_t columns_ = 0;
  Shape batch_;
  /// How the result's axes are ordered for the kernel; none if as they are.
  Axes order_;
  Matrices<T> matrices_;
  Memory copy_;
};

/// The right-hand sides for an operand. After a compile error for that, there is no second one for these.
template <DenseOperand A, class T, class S, DenseOperand B>
RightSides<T, S> right_sides(const MatrixOperand<T, S>& a, const B& b) {
  if constexpr (std::same_as<element_t<A>, T> && std::same_as<space_t<A>, S>) {
    return {a.op(), a.shape(), a.matrices().device, checked_span<T, S>(b)};
  } else {
    return {a.op(), a.shape(), 0, {}};
  }
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
