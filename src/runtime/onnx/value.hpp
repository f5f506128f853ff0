#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "location.hpp"
#include "tenspan/runtime/attributes.hpp"

namespace tenspan {
class AnyVariable;
}

namespace tenspan::detail::runner {

class Tracer;
struct Collection;
class Charge;

/// Where a value's elements will lie when its run is repeated.
struct Place {
  /// It stands for elements that follow from the model and the inputs' shapes alone.
  static constexpr std::int64_t fixed = -1;

  /// A run's inputs have the first numbers, and its steps' results the rest.
  std::int64_t buffer = fixed;
  /// In bytes.
  std::int64_t offset = 0;
};

/// A tensor in a run that is being traced. Its elements never change. The default one stands for an input left out.
struct Value {
  [[nodiscard]] const Shape& shape() const { return tensor.layout.shape(); }
  [[nodiscard]] std::int64_t rank() const { return tensor.layout.rank(); }
  [[nodiscard]] std::int64_t size() const { return tensor.layout.size(); }
  [[nodiscard]] DType dtype() const { return tensor.dtype; }
  [[nodiscard]] bool is_fixed() const { return place.buffer == Place::fixed; }
  [[nodiscard]] bool is_given() const { return tracer != nullptr; }
  /// An axis that may count from the end. Throws IndexError if there is none.
  [[nodiscard]] std::int64_t axis(std::int64_t number) const { return Axis(number).resolve("axis", rank()); }
  [[nodiscard]] std::int64_t extent(std::int64_t number) const { return shape()[axis(number)]; }
  /// A read-only tensor.
  [[nodiscard]] AnyTensor any() const;

  // Views, which cost a repeated run nothing.
  [[nodiscard]] Value view(const OffsetLayout& seen) const;
  [[nodiscard]] Value permute(const Axes& order) const { return view({permute_layout(tensor.layout, order)}); }
  [[nodiscard]] Value swap(Axis first, Axis second) const {
    return view({swap_axes_layout(tensor.layout, first, second)});
  }
  [[nodiscard]] Value move(Axis from, Axis to) const { return view({move_axis_layout(tensor.layout, from, to)}); }
  [[nodiscard]] Value squeeze(const Axes& axes) const { return view({squeeze_layout(tensor.layout, axes)}); }
  [[nodiscard]] Value unsqueeze(const Axes& axes) const { return view({unsqueeze_layout(tensor.layout, axes)}); }
  [[nodiscard]] Value flip(const Axes& axes) const { return view(flip_layout(tensor.layout, axes)); }
  [[nodiscard]] Value expand(const Shape& to) const { return view({broadcast_layout("expand", tensor.layout, to)}); }
  [[nodiscard]] Value slice(Axis along, std::int64_t start, std::int64_t stop, std::int64_t step = 1) const {
    return view(slice_axis_layout(tensor.layout, along, range(start, stop, step)));
  }
  /// One index of an axis, which is dropped.
  [[nodiscard]] Value at(std::int64_t along, std::int64_t index) const;
  /// With axes of extent 1 after its own, up to that rank.
  [[nodiscard]] Value with_trailing_axes(std::int64_t new_rank) const;
  /// The view that a broadcast one repeats.
  [[nodiscard]] Value without_repeats() const;
  /// A view if it can be one. The shape may have a -1.
  [[nodiscard]] Value reshape(const Shape& wanted) const;

  /// One of the registry's operators on this alone.
  [[nodiscard]] Value apply(std::string_view name, const Attributes& attributes = {}) const;
  /// An elementwise one, on this and another. The result's axes lie in memory as the larger operand's do.
  [[nodiscard]] Value with(std::string_view name, const Value& other, const Attributes& attributes = {}) const;
  /// The same on this alone.
  [[nodiscard]] Value map(std::string_view name, const Attributes& attributes = {}) const;
  [[nodiscard]] Value cast(DType to) const { return to == dtype() ? *this : map("Cast", {{"to", to}}); }
  /// As int64. Throws TypeError unless it is that or int32.
  [[nodiscard]] Value as_indices() const;
  [[nodiscard]] Value gather(const Value& indices, std::int64_t along) const;
  /// The reduced axes stay, with extent 1, and so does the element type. No axes are none.
  [[nodiscard]] Value reduce(std::string_view name, const Axes& axes) const;
  /// A fixed scalar of this one's type.
  [[nodiscard]] Value scalar(double number) const;

  /// The elements, in row-major order. Unless they are fixed, the plan then holds only for runs that have the same.
  [[nodiscard]] std::vector<std::int64_t> integers() const;
  [[nodiscard]] std::vector<double> reals() const;
  /// The same for a value of one element.
  [[nodiscard]] std::int64_t integer() const { return reshape({}).integers()[0]; }
  [[nodiscard]] double real() const { return reshape({}).reals()[0]; }

  ErasedTensor tensor = {};
  Place place = {};
  Tracer* tracer = nullptr;
  /// In a run that is recorded for a gradient: the row-major variable that this is a view of, if there is one.
  std::shared_ptr<const AnyVariable> base = {};
  /// Set if it is no tensor, but a sequence or an optional.
  std::shared_ptr<const Collection> collection = {};
  Location location = on_host;
  /// Whether its memory is that of one of the model's constants.
  bool is_the_models = false;
  /// Counts its memory towards the run's limit, for as long as any view of it lasts.
  std::shared_ptr<const Charge> charge = {};
};

/// A sequence of tensors, or an optional, which has one item or none. It exists only while a run is traced.
struct Collection {
  bool is_optional = false;
  std::vector<Value> items;
};

inline Value operator+(const Value& left, const Value& right) { return left.with("Add", right); }
inline Value operator-(const Value& left, const Value& right) { return left.with("Sub", right); }
inline Value operator*(const Value& left, const Value& right) { return left.with("Mul", right); }
inline Value operator/(const Value& left, const Value& right) { return left.with("Div", right); }
inline Value operator+(const Value& left, double right) { return right == 0 ? left : left + left.scalar(right); }
inline Value operator*(const Value& left, double right) { return right == 1 ? left : left * left.scalar(right); }

/// A value's axes from the outermost in memory to the innermost, for a result that is to lie as it does. None
/// if it is row-major, or repeats elements.
Axes axes_in_memory(const Value& value);

Value where(const Value& condition, const Value& chosen, const Value& other);
Value concatenate(const std::vector<Value>& parts, std::int64_t axis);

constexpr bool is_real_float(DType dtype) { return dtype >= DType::float16 && dtype <= DType::float64; }

/// The type that a composite of several steps works in, so that 16-bit floats are rounded only once.
constexpr DType working_type(DType dtype) {
  return dtype == DType::float16 || dtype == DType::bfloat16 ? DType::float32 : dtype;
}

inline Attribute listed(const Axes& axes) { return std::vector<std::int64_t>(axes.begin(), axes.end()); }

inline Axes axes_between(std::int64_t first, std::int64_t end) { return all_axes(end).part(first, end); }

}  // namespace tenspan::detail::runner
