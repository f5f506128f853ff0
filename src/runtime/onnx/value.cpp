#include "value.hpp"

#include <algorithm>

#include "tracer.hpp"

namespace tenspan::detail::runner {
namespace {

/// The axes of the largest operand that repeats no element, from the outermost in memory to the innermost.
Axes memory_order(List<Value> operands) {
  const Value* leader = nullptr;
  for (const Value& operand : operands) {
    const bool counts = !operand.is_fixed() && !may_overlap_itself(operand.tensor.layout);
    if (counts && (leader == nullptr || operand.size() > leader->size())) leader = &operand;
  }
  return leader != nullptr ? axes_in_memory(*leader) : Axes();
}

Value elementwise(std::string_view name, List<Value> operands, const Attributes& attributes = {}) {
  return operands[0].tracer->call(name, operands, attributes, memory_order(operands));
}

template <class Number, class Stored = Number>
std::vector<Number> numbers_in(const Value& value) {
  const Value fixed = value.tracer->settle(value).cast(dtype_of<Stored>);
  if (fixed.tensor.layout.is_contiguous()) {
    const auto* const first = static_cast<const Stored*>(fixed.tensor.data);
    return {first, first + fixed.size()};
  }
  const Tensor<const Stored> typed = fixed.tensor.as<const Stored, Host>();
  return {typed.begin(), typed.end()};
}

}  // namespace

AnyTensor Value::any() const {
  AnyTensor result = any_at(location, tensor);
  ErasedTensor::relabel(result, dtype(), true);
  return result;
}

Value Value::view(const OffsetLayout& seen) const {
  const std::int64_t offset = seen.layout.size() > 0 ? seen.offset : 0;
  Value result = *this;
  result.tensor.data = tensor.address_at(offset);
  result.tensor.layout = seen.layout;
  result.place.offset += offset * static_cast<std::int64_t>(size_of(dtype()));
  return result;
}

Value Value::at(std::int64_t along, std::int64_t index) const {
  const std::int64_t position = resolve_index("index", index, along, extent(along));
  return slice(along, position, position + 1).squeeze(along);
}

Value Value::with_trailing_axes(std::int64_t new_rank) const { return unsqueeze(axes_between(rank(), new_rank)); }

Value Value::without_repeats() const {
  Value distinct = *this;
  for (std::int64_t along = 0; along < rank(); ++along) {
    if (tensor.layout.strides()[along] == 0) distinct = distinct.slice(along, 0, 1);
  }
  return distinct;
}

Value Value::reshape(const Shape& wanted) const {
  const Shape result = infer_shape("reshape", tensor.layout, wanted);
  if (const std::optional<Layout> layout = reshape_layout("reshape", tensor.layout, result)) return view({*layout});
  return apply("Clone").view({Layout("reshape", result)});
}

Value Value::apply(std::string_view name, const Attributes& attributes) const {
  return tracer->call(name, {this, 1}, attributes);
}

Value Value::with(std::string_view name, const Value& other, const Attributes& attributes) const {
  return elementwise(name, {*this, other}, attributes);
}

Value Value::map(std::string_view name, const Attributes& attributes) const {
  return elementwise(name, {this, 1}, attributes);
}

Value Value::gather(const Value& indices, std::int64_t along) const {
  if (indices.is_fixed() && indices.rank() == 0) return at(along, indices.as_indices().integer());
  return tracer->call("Gather", {*this, indices.as_indices()}, {{"axis", along}});
}

Value Value::reduce(std::string_view name, const Axes& axes) const {
  if (axes.empty()) return *this;
  Axes resolved;
  for (const std::int64_t number : axes) resolved.push_back(axis(number));
  return apply(name, {{"axes", listed(resolved)}, {"keepdims", 0}}).cast(dtype()).unsqueeze(resolved);
}

Value Value::scalar(double number) const { return tracer->reals({number}, {}, dtype()); }

Value Value::as_indices() const {
  if (dtype() != DType::int32 && dtype() != DType::int64)
    fail<TypeError>("the indices are {}, not int32 or int64", dtype());
  return cast(DType::int64);
}

std::vector<std::int64_t> Value::integers() const {
  if (dtype() > DType::uint64) fail<TypeError>("an input is {}, where integers are needed", dtype());
  return numbers_in<std::int64_t>(*this);
}

std::vector<double> Value::reals() const {
  return dtype() == DType::float32 ? numbers_in<double, float>(*this) : numbers_in<double>(*this);
}

Axes axes_in_memory(const Value& value) {
  const Layout& layout = value.tensor.layout;
  if (layout.is_contiguous() || may_overlap_itself(layout)) return {};
  Axes order = all_axes(value.rank());
  std::ranges::sort(&order[0], &order[0] + order.size(), {},
                    [&](std::int64_t axis) { return std::pair(-std::abs(layout.strides()[axis]), axis); });
  return order;
}

Value where(const Value& condition, const Value& chosen, const Value& other) {
  return elementwise("Where", {condition, chosen, other});
}

Value concatenate(const std::vector<Value>& parts, std::int64_t axis) {
  const Value& first = parts[0];
  const std::int64_t along = first.axis(axis);
  if (parts.size() == 1) return first;
  if (std::optional<Value> grown = first.tracer->grow_in_place(parts, along)) return std::move(*grown);
  const auto repeats_first = [&](const Value& part) {
    return part.tensor.data == first.tensor.data && part.place.buffer == first.place.buffer &&
           part.base == first.base && part.dtype() == first.dtype() && part.shape() == first.shape() &&
           part.tensor.layout.strides() == first.tensor.layout.strides();
  };
  if (first.extent(along) == 1 && std::ranges::all_of(parts, repeats_first))
    return first.expand(first.shape().with(along, std::ssize(parts)));
  return first.tracer->call("Concat", parts, {{"axis", along}}, memory_order(parts));
}

}  // namespace tenspan::detail::runner
