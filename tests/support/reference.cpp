#include "support/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace tenspan_test {
namespace {

/// Rounds to a 16-bit format, all of whose values a float holds.
Real round_to_half(Real value, DType type) {
  if (!std::isfinite(value) || value == 0) return value;
  const Real step = std::ldexp(epsilon(type), std::ilogb(std::max(std::abs(value), smallest_normal(type))));
  const Real rounded = std::nearbyint(value / step) * step;
  if (type == DType::float16 && std::abs(rounded) > 65504) return rounded * infinite;
  return static_cast<float>(rounded);
}

Real wrap_integer(uint64_t bits, DType type) {
  const std::size_t unused = 64 - 8 * tenspan::size_of(type);
  if (is_signed_integer(type)) return static_cast<Real>(static_cast<int64_t>(bits << unused) >> unused);
  return static_cast<Real>(bits << unused >> unused);
}

bool has_double_parts(DType type) { return type == DType::float64 || type == DType::complex128; }

}  // namespace

bool is_exact(DType type) { return type <= DType::uint64; }
bool is_signed_integer(DType type) { return type >= DType::int8 && type <= DType::int64; }
bool is_complex(DType type) { return type == DType::complex64 || type == DType::complex128; }

Real epsilon(DType type) {
  if (type == DType::float16) return 0x1p-10L;
  if (type == DType::bfloat16) return 0x1p-7L;
  return has_double_parts(type) ? 0x1p-52L : 0x1p-23L;
}

Real smallest_normal(DType type) {
  if (type == DType::float16) return 0x1p-14L;
  return has_double_parts(type) ? 0x1p-1022L : 0x1p-126L;
}

uint64_t bits_of(Value value) {
  const auto magnitude = static_cast<uint64_t>(std::abs(value.real()));
  return value.real() < 0 ? 0 - magnitude : magnitude;
}

Value cast(Value value, DType type) {
  if (type == DType::boolean) return value != Value(0) ? 1 : 0;
  if (is_exact(type)) return wrap_integer(bits_of(value), type);
  if (type == DType::float32) return static_cast<float>(value.real());
  if (type == DType::float64) return static_cast<double>(value.real());
  if (type == DType::complex64) return Complex64(value);
  if (type == DType::complex128) return Complex128(value);
  return round_to_half(value.real(), type);
}

Value plus(Value left, Value right, DType type) {
  return is_exact(type) ? Value(static_cast<Real>(bits_of(left) + bits_of(right))) : left + right;
}

Value times(Value left, Value right, DType type) {
  if (is_exact(type)) return static_cast<Real>(bits_of(left) * bits_of(right));
  return is_complex(type) ? left * right : Value(left.real() * right.real());
}

bool sorts_before(Value left, Value right) {
  return left.real() < right.real() || (std::isnan(right.real()) && !std::isnan(left.real()));
}

int64_t size_of(const Integers& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
}

std::string to_text(const Integers& integers) {
  std::string text = "(";
  for (const int64_t integer : integers) text.append(text.size() > 1 ? ", " : "").append(std::to_string(integer));
  return text.append(integers.size() == 1 ? ",)" : ")");
}

Integers with(Integers integers, int64_t position, int64_t value) {
  integers[position] = value;
  return integers;
}

void advance(Integers& index, const Integers& shape) {
  for (int64_t axis = std::ssize(shape) - 1; axis >= 0 && ++index[axis] == shape[axis]; --axis) index[axis] = 0;
}

Integers broadcast(const Integers& left, const Integers& right) {
  if (left.size() < right.size()) return broadcast(right, left);
  Integers shape = left;
  for (std::size_t axis = 0; axis < right.size(); ++axis) {
    if (right[axis] != 1) shape[left.size() - right.size() + axis] = right[axis];
  }
  return shape;
}

Array::Array(Integers extents, Values row_major) : shape(std::move(extents)), values(std::move(row_major)) {
  if (size_of(shape) != size()) throw std::logic_error("the values do not fill the shape " + to_text(shape));
}

Array::Array(Values line) : shape{std::ssize(line)}, values(std::move(line)) {}

int64_t Array::position(const Integers& index) const {
  const int64_t lead = std::ssize(index) - rank();
  int64_t result = 0;
  for (int64_t axis = 0; axis < rank(); ++axis) {
    if (shape[axis] != 1) result = result * shape[axis] + index[lead + axis];
  }
  return result;
}

Array generate(const Integers& shape, const std::function<Value(const Integers&)>& element) {
  Values values(size_of(shape));
  Integers index(shape.size());
  for (Value& value : values) {
    value = element(index);
    advance(index, shape);
  }
  return {shape, std::move(values)};
}

Array transformed(Array array, const std::function<Value(Value)>& function) {
  for (Value& value : array.values) value = function(value);
  return array;
}

Array combined(const Array& left, const Array& right, const std::function<Value(Value, Value)>& function) {
  return generate(broadcast(left.shape, right.shape),
                  [&](const Integers& index) { return function(left.at(index), right.at(index)); });
}

Array reduced(const Array& array, const Integers& axes, bool keep_axes,
              const std::function<Value(const Values&)>& fold) {
  Integers kept;
  Integers dropped;
  for (int64_t axis = 0; axis < array.rank(); ++axis) {
    const bool folded = std::ranges::count(axes, axis) + std::ranges::count(axes, axis - array.rank()) > 0;
    kept.push_back(folded ? 1 : array.shape[axis]);
    if (!folded) dropped.push_back(array.shape[axis]);
  }
  Array result(kept, Values(size_of(kept)));
  std::vector<Values> groups(result.values.size());
  Integers index(array.shape.size());
  for (const Value& value : array.values) {
    groups[result.position(index)].push_back(value);
    advance(index, array.shape);
  }
  std::ranges::transform(groups, result.values.begin(), fold);
  if (!keep_axes) result.shape = dropped;
  return result;
}

Array along(const Array& array, int64_t axis, int64_t length, const std::function<Values(const Values&)>& function) {
  if (axis < 0) axis += array.rank();
  const Integers shape = with(array.shape, axis, length);
  Array result(shape, Values(size_of(shape)));
  const int64_t extent = array.shape[axis];
  const int64_t inner = size_of(Integers(shape.begin() + axis + 1, shape.end()));
  for (int64_t number = 0; number < size_of(with(shape, axis, 1)); ++number) {
    const int64_t outer = number / inner;
    Values line(extent);
    for (int64_t step = 0; step < extent; ++step)
      line[step] = array.values[(outer * extent + step) * inner + number % inner];
    line = function(line);
    for (int64_t step = 0; step < length; ++step)
      result.values[(outer * length + step) * inner + number % inner] = line[step];
  }
  return result;
}

Array matrix_product(const Array& left, const Array& right, DType type) {
  if (right.rank() == 1) {
    Array result = matrix_product(left, {{right.size(), 1}, right.values}, type);
    result.shape.pop_back();
    return result;
  }
  if (left.rank() == 1) {
    Array result = matrix_product({{1, left.size()}, left.values}, right, type);
    result.shape.erase(result.shape.end() - 2);
    return result;
  }
  const int64_t depth = left.shape.back();
  const int64_t columns = right.shape.back();
  const Integers shape = broadcast(with(left.shape, left.rank() - 1, 1), with(right.shape, right.rank() - 2, 1));
  const int64_t rank = std::ssize(shape);
  return generate(shape, [&](const Integers& index) {
    const int64_t row = left.position(with(index, rank - 1, 0));
    const int64_t column = right.position(with(index, rank - 2, 0));
    Value total = 0;
    for (int64_t step = 0; step < depth; ++step)
      total = plus(total, times(left.values[row + step], right.values[column + step * columns], type), type);
    return total;
  });
}

Value sum_of(const Values& values, DType type) {
  Value total = 0;
  for (const Value& value : values) total = plus(total, value, type);
  return total;
}

int64_t extreme_position(const Values& values, bool largest) {
  int64_t best = 0;
  for (int64_t position = 0; position < std::ssize(values); ++position) {
    const Real value = values[position].real();
    if (std::isnan(value)) return position;
    if (largest ? value > values[best].real() : value < values[best].real()) best = position;
  }
  return best;
}

Real log_sum_exp(const Values& values) {
  if (values.empty()) return -infinite;
  const Real largest = values[extreme_position(values, true)].real();
  if (!std::isfinite(largest)) return largest;
  Real total = 0;
  for (const Value& value : values) total += std::exp(value.real() - largest);
  return largest + std::log(total);
}

Values softmax_of(const Values& values, bool logarithm) {
  const Real offset = log_sum_exp(values);
  Values result;
  for (const Value& value : values) {
    const Real shifted = std::isfinite(offset) ? value.real() - offset : not_a_number;
    result.emplace_back(logarithm ? shifted : std::exp(shifted));
  }
  return result;
}

Values running_sums(const Values& values, DType type) {
  Values result = values;
  for (std::size_t step = 1; step < result.size(); ++step) result[step] = plus(result[step - 1], values[step], type);
  return result;
}

Integers sorted_order(const Values& values, bool falling) {
  Integers order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](int64_t first, int64_t second) {
    if (sorts_before(values[first], values[second])) return !falling;
    return sorts_before(values[second], values[first]) ? falling : first < second;
  });
  return order;
}

Value quantile_of(const Values& values, Real fraction) {
  const Integers order = sorted_order(values, false);
  if (values.empty() || std::isnan(values[order.back()].real())) return not_a_number;
  const Real place = fraction * static_cast<Real>(values.size() - 1);
  const Real below = values[order[static_cast<std::size_t>(std::floor(place))]].real();
  const Real above = values[order[static_cast<std::size_t>(std::ceil(place))]].real();
  return below == above ? below : below + (above - below) * (place - std::floor(place));
}

}  // namespace tenspan_test
