#pragma once

// A matrix of which only its products with vectors are known.

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "tenspan/cpu/solvers/sliced.hpp"
#include "tenspan/linalg/operands.hpp"
#include "tenspan/linalg/solvers/vectors.hpp"
#include "tenspan/sparse/instances.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

template <class A>
concept MatrixOfAnyLayout = DenseOperand<A> || SparseOperand<A>;

template <class F, class Input, class Output>
concept WritesVector = std::invocable<F&, const Input&, const Output&>;

template <class F, class Input>
concept ReturnsVector = requires(F& function, const Input& x) {
  { function(x) } -> DenseOperand;
};

template <class F, class Input, class Output>
concept SolvesForVector = requires(const F& factors, const Input& x, const Output& y) {
  factors.shape();
  factors.solve(x, into(y));
};

template <class T, class S, MatrixOfAnyLayout A>
consteval bool require_matrix_of() {
  constexpr bool same_space = std::same_as<space_t<A>, S>;
  constexpr bool same_type = std::same_as<element_t<A>, T>;
  static_assert(same_space, "the operands are in different spaces: copy one with to<Space>");
  static_assert(same_type || !same_space, "the operands have different element types: convert one with astype");
  return same_space && same_type && require_factorable<T>();
}

inline void require_two_axes(const char* op, const Shape& shape) {
  if (shape.size() != 2 || shape[0] < 0 || shape[1] < 0) fail<ShapeError>("{}: shape {} is not a matrix", op, shape);
}

inline void require_square_matrix(const char* op, const Shape& shape) {
  require_two_axes(op, shape);
  require_equal_sides(op, shape);
}

template <class T, class S>
class RepeatedProduct;

}  // namespace detail::inline TENSPAN_BUILD

namespace linalg::inline TENSPAN_BUILD {

/// Anything that multiplies vectors. The solvers make one of what they are given, so name it only to give a callable
/// a shape, or an adjoint.
///
/// A callable is either `function(x)`, which returns the product, or `function(x, y)`, which writes it into `y`.
template <class T, Space S = Host>
class LinearOperator {
 public:
  /// The type of the elements.
  using value_type = T;
  /// The `x` that a callable is given. It is contiguous, and changes after the call.
  using Input = Tensor<const T, Dense<S>>;
  /// The `y` that a callable is given. It is contiguous, and never overlaps `x`.
  using Output = Tensor<T, Dense<S>>;

  /// No operator.
  LinearOperator() = default;

  /// A sparse or dense matrix, which it may share. Errors name `op`.
  template <detail::MatrixOfAnyLayout A>
  LinearOperator(const A& a, const char* op = "LinearOperator") : shape_(a.shape()), device_(a.device()) {
    detail::require_two_axes(op, a.shape());
    if constexpr (detail::require_matrix_of<T, S, A>()) {
      if constexpr (SparseOperand<A>) {
        use_rows(op, detail::lines_of<detail::Format::csr>(op, a));
      } else {
        use_dense(detail::as_tensor(a));
      }
    }
  }

  /// The inverse of a matrix, from its factorisation or preconditioner.
  template <detail::SolvesForVector<Input, Output> Factors>
  LinearOperator(const Factors& factors)
      : shape_(factors.shape()), forward_([factors](const Input& x, const Output& y) { factors.solve(x, into(y)); }) {
    detail::require_square_matrix("LinearOperator", *shape_);
  }

  /// A callable for a square matrix of whatever size the vectors have.
  template <class F>
    requires(!detail::MatrixOfAnyLayout<F> && !std::same_as<F, LinearOperator> &&
             (detail::WritesVector<F, Input, Output> || detail::ReturnsVector<F, Input>))
  LinearOperator(F multiply_by) : forward_(writing(std::move(multiply_by))) {}

  /// A callable for a matrix of this shape.
  template <class F>
  LinearOperator(const Shape& shape, F multiply_by) : shape_(shape), forward_(writing(std::move(multiply_by))) {
    detail::require_two_axes("LinearOperator", shape);
  }

  /// The same with a callable for the conjugate transpose, which `lsqr` and `svds` need.
  template <class F, class G>
  LinearOperator(const Shape& shape, F multiply_by, G multiply_by_adjoint)
      : LinearOperator(shape, std::move(multiply_by)) {
    backward_ = writing(std::move(multiply_by_adjoint));
  }

  /// Whether it holds an operator.
  explicit operator bool() const { return static_cast<bool>(forward_); }

  /// The matrix's shape, unless it came from a callable alone.
  [[nodiscard]] const std::optional<Shape>& shape() const { return shape_; }

 private:
  friend detail::RepeatedProduct<T, S>;
  using Product = std::function<void(const Input&, const Output&)>;

  template <class F>
  static Product writing(F function) {
    if constexpr (detail::WritesVector<F, Input, Output>) {
      return function;
    } else {
      return [function = std::move(function)](const Input& x, const Output& y) mutable {
        const auto result = function(x);
        if (result.shape() != y.shape()) {
          detail::fail<ShapeError>("LinearOperator: the callable gave shape {} for shape {}, and not {}",
                                   result.shape(), x.shape(), y.shape());
        }
        tenspan::copy(result, into(y));
      };
    }
  }

  /// The adjoint's product, from that of the transpose.
  static Product conjugating(Product transposed) {
    if constexpr (detail::Complex<T>) {
      return [transposed = std::move(transposed)](const Input& x, const Output& y) {
        transposed(tenspan::conj(x), y);
        tenspan::conj(y, into(y));
      };
    } else {
      return transposed;
    }
  }

  void use_dense(const Input& a) {
    forward_ = [a](const Input& x, const Output& y) { tenspan::matmul(a, x, into(y)); };
    backward_ = conjugating([a](const Input& x, const Output& y) { tenspan::matmul(x, a, into(y)); });
  }

  template <class Index>
  void use_rows(const char* op, const detail::Compressed<const T, S, Index>& rows) {
    const auto product_by = [&](bool transposed) -> Product {
      return [op, rows, transposed](const Input& x, const Output& y) {
        if (!y.empty())
          detail::multiply_lines<T, S, Index>(op, rows, transposed, x.const_tensor_span(), y.tensor_span());
      };
    };
    forward_ = product_by(false);
    backward_ = conjugating(product_by(true));
    if constexpr (detail::has_krylov_loops<S> && !detail::Complex<T>) {
      repack_ = [op, rows]() -> Product {
        const auto sliced = detail::chosen<detail::SlicingDriver<T, Index>>().slice(op, rows.span());
        if (sliced == nullptr) return nullptr;
        return [sliced](const Input& x, const Output& y) { detail::multiply_sliced(*sliced, x.data(), y.data()); };
      };
    }
  }

  std::optional<Shape> shape_;
  std::optional<int> device_;
  Product forward_;
  Product backward_;
  /// Gives a faster `forward_`, or null.
  std::function<Product()> repack_;
};

template <detail::MatrixOfAnyLayout A>
LinearOperator(const A&, const char* = "") -> LinearOperator<element_t<A>, space_t<A>>;

}  // namespace linalg::inline TENSPAN_BUILD

namespace detail::inline TENSPAN_BUILD {

/// An operator for the length of one solver's call. Once it has been used enough to repay a copy of the matrix in a
/// faster layout, it makes one.
template <class T, class S>
class RepeatedProduct {
  using Operator = linalg::LinearOperator<T, S>;

 public:
  explicit RepeatedProduct(Operator a) : a_(std::move(a)) {}

  void operator()(const DenseIn<T, S>& x, const DenseIn<T, S>& y) {
    if (++uses_ == uses_before_repacking && a_.repack_) {
      if (auto faster = a_.repack_()) a_.forward_ = std::move(faster);
    }
    a_.forward_(x, y);
  }

  void adjoint(const DenseIn<T, S>& x, const DenseIn<T, S>& y) const { a_.backward_(x, y); }

  void require_adjoint(const char* op) const {
    if (!a_.backward_)
      fail<ValueError>("{}: it needs the adjoint too: pass LinearOperator(shape, product, adjoint)", op);
  }

  void require_device(const char* op, int device) const { check_same_device(op, a_.device_.value_or(device), device); }

 private:
  static constexpr std::int64_t uses_before_repacking = 8;

  Operator a_;
  std::int64_t uses_ = 0;
};

template <class T, class S, class A>
linalg::LinearOperator<T, S> as_operator(const char* op, const A& a) {
  using Operator = linalg::LinearOperator<T, S>;
  static_assert(std::convertible_to<const A&, Operator>,
                "a solver takes a matrix, a LinearOperator of b's type and space, or a callable f(x) or f(x, y)");
  if constexpr (MatrixOfAnyLayout<A>) {
    return Operator(a, op);
  } else if constexpr (std::convertible_to<const A&, Operator>) {
    Operator converted(a);
    if (!converted) fail<ValueError>("{}: the operator is empty", op);
    return converted;
  } else {
    return {};
  }
}

}  // namespace detail::inline TENSPAN_BUILD
}  // namespace tenspan
