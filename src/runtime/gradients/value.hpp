#pragma once

// The registry's kind of value. Each op on one calls an operator, so a rule is compiled once for every type and space.

#include <complex>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "tenspan/autodiff/graph/layout_views.hpp"
#include "tenspan/autodiff/rules/call.hpp"
#include "tenspan/fft/cosine.hpp"
#include "tenspan/linalg/solve.hpp"
#include "tenspan/runtime/context.hpp"

namespace tenspan::detail::autodiff::by_name {

class Value : public exposed::LayoutViews<Value> {
 public:
  Value() = default;
  explicit Value(const AnyTensor& tensor) : tensor_(tensor) {}

  operator const AnyTensor&() const { return tensor_; }
  [[nodiscard]] const AnyTensor& any() const { return tensor_; }
  [[nodiscard]] const Shape& shape() const { return tensor_.shape(); }
  [[nodiscard]] DType dtype() const { return tensor_.dtype(); }
  [[nodiscard]] bool is_complex() const { return dtype() >= DType::complex64; }
  [[nodiscard]] Value viewed(FunctionRef<OffsetLayout(const Layout&)> change) const;

 private:
  AnyTensor tensor_;
};

/// One of the library's own operators, whatever has been done to the process's registry.
std::vector<AnyTensor> call_all(std::string_view name, TensorList inputs, const Attributes& attributes = {});
Value call_one(std::string_view name, TensorList inputs, const Attributes& attributes = {});

constexpr bool has_gradient(DType dtype) { return dtype >= DType::float16; }

Value cast(const Value& value, DType dtype);

/// A number in the type and place of a value.
Value scalar_like(const Value& model, std::complex<double> number);

template <class A>
concept Operand = std::same_as<A, Value> || std::is_arithmetic_v<A>;

template <class A, class B>
concept Operands = Operand<A> && Operand<B> && (std::same_as<A, Value> || std::same_as<B, Value>);

template <Operand A, Operand B>
Value beside(const A& operand, [[maybe_unused]] const B& other) {
  if constexpr (std::same_as<A, Value>) {
    return operand;
  } else {
    return scalar_like(other, static_cast<double>(operand));
  }
}

#define TENSPAN_BY_NAME(function, name) \
  inline Value function(const Value& a) { return call_one(name, {a}); }

TENSPAN_BY_NAME(operator-, "Neg")
TENSPAN_BY_NAME(abs, "Abs")
TENSPAN_BY_NAME(clone, "Clone")
TENSPAN_BY_NAME(cos, "Cos")
TENSPAN_BY_NAME(cosh, "Cosh")
TENSPAN_BY_NAME(determinant_of, "LinalgDet")
TENSPAN_BY_NAME(exp, "Exp")
TENSPAN_BY_NAME(inverse_of, "LinalgTryInv")
TENSPAN_BY_NAME(isnan, "IsNaN")
TENSPAN_BY_NAME(log, "Log")
TENSPAN_BY_NAME(reciprocal, "Reciprocal")
TENSPAN_BY_NAME(sign, "Sign")
TENSPAN_BY_NAME(sin, "Sin")
TENSPAN_BY_NAME(sinh, "Sinh")
TENSPAN_BY_NAME(sqrt, "Sqrt")
TENSPAN_BY_NAME(square, "Square")
TENSPAN_BY_NAME(trunc, "Trunc")

#undef TENSPAN_BY_NAME

#define TENSPAN_BY_NAME(function, name)                  \
  template <class A, class B>                            \
    requires Operands<A, B>                              \
  Value function(const A& a, const B& b) {               \
    return call_one(name, {beside(a, b), beside(b, a)}); \
  }

TENSPAN_BY_NAME(operator+, "Add")
TENSPAN_BY_NAME(operator-, "Sub")
TENSPAN_BY_NAME(operator*, "Mul")
TENSPAN_BY_NAME(operator/, "Div")
TENSPAN_BY_NAME(operator==, "Equal")
TENSPAN_BY_NAME(operator<, "Less")
TENSPAN_BY_NAME(operator<=, "LessOrEqual")
TENSPAN_BY_NAME(operator>, "Greater")
TENSPAN_BY_NAME(operator>=, "GreaterOrEqual")
TENSPAN_BY_NAME(operator&&, "And")
TENSPAN_BY_NAME(operator||, "Or")
TENSPAN_BY_NAME(floor_divide, "FloorDiv")
TENSPAN_BY_NAME(hypot, "Hypot")
TENSPAN_BY_NAME(matmul, "MatMul")
TENSPAN_BY_NAME(pow, "Pow")

#undef TENSPAN_BY_NAME

template <class A, class B>
  requires Operands<A, B>
Value where(const Value& condition, const A& a, const B& b) {
  return call_one("Where", {condition, beside(a, b), beside(b, a)});
}

inline Attribute listed(const Axes& axes) { return std::vector<std::int64_t>(axes.begin(), axes.end()); }
inline Attributes along(const Value& a, Axis axis) { return {{"axis", axis.resolve("backward", a.rank())}}; }

/// The reduced axes stay, and no axes are none.
inline Value reduced(std::string_view name, const Value& a, const Axes& axes) {
  return axes.empty() ? a : call_one(name, {a}, {{"axes", listed(axes)}});
}

inline Value sum(const Value& a, const Axes& axes, KeepDims /*kept*/) { return reduced("ReduceSum", a, axes); }
inline Value mean(const Value& a, const Axes& axes, KeepDims /*kept*/) { return reduced("ReduceMean", a, axes); }
inline Value max(const Value& a, const Axes& axes, KeepDims /*kept*/) { return reduced("ReduceMax", a, axes); }
inline Value min(const Value& a, const Axes& axes, KeepDims /*kept*/) { return reduced("ReduceMin", a, axes); }
inline Value cumsum(const Value& a, Axis axis) { return call_one("CumSum", {a}, along(a, axis)); }
inline Value cumprod(const Value& a, Axis axis) { return call_one("CumProd", {a}, along(a, axis)); }
inline Value log_softmax(const Value& a, Axis axis) { return call_one("LogSoftmax", {a}, along(a, axis)); }
inline Value argsort(const Value& a, Axis axis) { return call_one("ArgSort", {a}, along(a, axis)); }
inline Value take(const Value& a, const Value& indices, Axis axis) {
  return call_one("Gather", {a, indices}, along(a, axis));
}
inline Value gather(const Value& a, const Value& indices, Axis axis) {
  return call_one("GatherElements", {a, indices}, along(a, axis));
}
inline Value reshape(const Value& a, const Shape& shape) { return call_one("Reshape", {a}, {{"shape", shape}}); }
inline Value tril(const Value& a, std::int64_t offset) { return call_one("Trilu", {a}, {{"k", offset}, {"upper", 0}}); }
inline Value triu(const Value& a, std::int64_t offset) { return call_one("Trilu", {a}, {{"k", offset}}); }
inline Value real(const Value& a) { return a.is_complex() ? call_one("Real", {a}) : a; }

template <Operand Values>
Value scatter(const Value& a, const Value& indices, const Values& values, Axis axis) {
  return call_one("ScatterElements", {a, indices, beside(values, a)}, along(a, axis));
}

Value concatenate(const std::vector<Value>& parts, Axis axis);
Value pad(const Value& line, const PadWidths& widths, PadMode mode);
Value roll(const Value& a, const Shape& shifts, const Axes& axes);

// What the headers in autodiff/rules have beyond the library's ops.
inline Value viewed(const Value& a, const OffsetLayout& view) {
  return a.viewed([&](const Layout& /*whole*/) { return view; });
}
inline Value stretched(const Value& a, const Shape& shape) { return a.broadcast_to(shape); }
inline Value conjugate(const Value& a) { return a.is_complex() ? call_one("Conj", {a}) : a; }
inline Value as_type_of(const Value& a, const Value& model) { return cast(a, model.dtype()); }
Value times_i(const Value& a);
Value zeros_beside(const Value& model, const Shape& shape);
Value positions_beside(const Value& model, const Shape& shape);
void add_to(const Value& target, const Value& term);
void scatter_add_to(const Value& target, const Value& indices, const Value& terms, Axis axis);
Value contracted(std::string_view equation, const std::vector<Value>& operands);
Value transposed_sparse(const Value& matrix);
std::pair<Value, Value> occupied_rows(const Value& matrix, const Value& dense);

struct SingularParts {
  Value u;
  Value s;
  Value vh;
};

inline Value solution_of(const Value& matrices, const Value& sides) {
  return call_one("LinalgTrySolve", {matrices, sides});
}
Value solution_of(const Value& matrices, const Value& sides, const linalg::TriangularOptions& options);
SingularParts singular_parts(const Value& matrices);
Value eigenvectors_of(const Value& matrices, bool upper);
Value fourier_of(const Value& a, bool inverse, const fft::AxesOptions& options);
Value cosines_of(const Value& a, const fft::CosineOptions& options);

/// `Typed`, for these values.
struct Kind {
  using Value = by_name::Value;

  static Value load(const AnyTensor& tensor);
  static Value load_indices(const AnyTensor& tensor) { return cast(Value(tensor), DType::int64); }
  static Value load_mask(const AnyTensor& tensor) { return Value(tensor); }

  template <class Sparse>
  static Value load_sparse(const AnyTensor& tensor) {
    return Value(tensor);
  }

  static Value zeros(const Shape& shape, const Slot& model);
  static Value converted(Value value, const Slot& model);
  static bool is_spare(const Value& value);
  static Value rounded(const Value& value, DType dtype) { return cast(value, dtype); }
  static AnyTensor as_row_sparse(const Shape& table, const Value& indices, const Value& rows, DType dtype);
};

/// Throws TypeError unless a gradient is dense, and of an output's type and place.
void check_beside(std::string_view op, const char* role, const AnyTensor& gradient, const AnyTensor& output);

/// The indices and the values of a `RowSparse` tensor.
std::pair<Value, Value> rows_of(const AnyTensor& sparse);

/// A gradient of any layout as a dense one.
Value densified(const AnyTensor& gradient);

}  // namespace tenspan::detail::autodiff::by_name
