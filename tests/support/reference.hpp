// A plain array that tests compute their expected results with. It shares no arithmetic with the library.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "tenspan/core/dtype.hpp"

namespace tenspan_test {

using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;
using tenspan::bfloat16, tenspan::DType, tenspan::dtype_of, tenspan::float16;
using Complex64 = std::complex<float>;
using Complex128 = std::complex<double>;

using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64, "the reference must hold every 64-bit integer exactly");
/// An element of any type.
using Value = std::complex<Real>;
using Values = std::vector<Value>;
/// A shape, strides, axes or an index.
using Integers = std::vector<int64_t>;

inline constexpr Real not_a_number = std::numeric_limits<Real>::quiet_NaN();
inline constexpr Real infinite = std::numeric_limits<Real>::infinity();

bool is_exact(DType type);
bool is_signed_integer(DType type);
bool is_complex(DType type);
/// The gap between 1 and the next value of a floating type.
Real epsilon(DType type);
Real smallest_normal(DType type);

/// A whole number modulo 2^64.
uint64_t bits_of(Value value);
/// The value as the type holds it: integers wrap and floats round to nearest.
Value cast(Value value, DType type);
Value plus(Value left, Value right, DType type);
Value times(Value left, Value right, DType type);
/// The order of a sort, in which NaN comes last.
bool sorts_before(Value left, Value right);

int64_t size_of(const Integers& shape);
std::string to_text(const Integers& integers);
Integers with(Integers integers, int64_t position, int64_t value);
/// Moves to the next index in row-major order.
void advance(Integers& index, const Integers& shape);
Integers broadcast(const Integers& left, const Integers& right);

struct Array {
  Array(Integers extents, Values row_major);
  explicit Array(Values line);

  [[nodiscard]] int64_t rank() const { return std::ssize(shape); }
  [[nodiscard]] int64_t size() const { return std::ssize(values); }
  /// Broadcasts: the index may have more axes, and any value on an axis of extent 1.
  [[nodiscard]] int64_t position(const Integers& index) const;
  [[nodiscard]] Value at(const Integers& index) const { return values[position(index)]; }

  Integers shape;
  Values values;
};

Array generate(const Integers& shape, const std::function<Value(const Integers&)>& element);
Array transformed(Array array, const std::function<Value(Value)>& function);
Array combined(const Array& left, const Array& right, const std::function<Value(Value, Value)>& function);
/// `fold` gets the elements of each result in row-major order. Axes may be negative.
Array reduced(const Array& array, const Integers& axes, bool keep_axes,
              const std::function<Value(const Values&)>& fold);
/// Replaces each line along an axis by one of `length` elements.
Array along(const Array& array, int64_t axis, int64_t length, const std::function<Values(const Values&)>& function);
/// NumPy's `matmul`.
Array matrix_product(const Array& left, const Array& right, DType type);

Value sum_of(const Values& values, DType type);
/// The position of the first NaN, or else of the first largest or smallest value.
int64_t extreme_position(const Values& values, bool largest);
Real log_sum_exp(const Values& values);
Values softmax_of(const Values& values, bool logarithm);
Values running_sums(const Values& values, DType type);
/// The positions that sort the values, equal ones keeping their order.
Integers sorted_order(const Values& values, bool falling);
Value quantile_of(const Values& values, Real fraction);

}  // namespace tenspan_test
