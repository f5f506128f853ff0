#pragma once

// Tensors of independent random values. Each op advances its generator past the blocks that it used, unless it throws.

#include <cmath>
#include <cstdint>
#include <utility>

#include "tenspan/math/functions.hpp"
#include "tenspan/random/draw.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// The nearest value that `T` has, in the type in which it computes.
template <class T>
compute_t<T> rounded_to(double number) {
  return static_cast<compute_t<T>>(static_cast<T>(static_cast<compute_t<T>>(number)));
}

template <class T>
Uniform<T> uniform_between(double from, double to) {
  const compute_t<T> low = rounded_to<T>(from);
  const compute_t<T> high = rounded_to<T>(to);
  if (!(low < high) || !std::isfinite(high - low)) {
    fail<ValueError>("uniform: in {}, the range from {} to {} is empty or not finite", dtype_of<T>, from, to);
  }
  // Below zero comes the least negative number, and not -0.
  const auto key = to_key(static_cast<T>(high == 0 ? -compute_t<T>(0) : high));
  return {low, high - low, static_cast<compute_t<T>>(from_key<T>(static_cast<sort_key_t<T>>(key - 1)))};
}

inline void check_chance(const char* op, double chance) {
  if (!(chance >= 0 && chance <= 1)) fail<ValueError>("{}: the chance {} is not between 0 and 1", op, chance);
}

template <class T>
Bernoulli<T> true_with_chance(double chance) {
  return {chance < 1 ? static_cast<std::uint32_t>(chance * 0x1p32) : 0, chance == 1};
}

}  // namespace detail::inline TENSPAN_BUILD

namespace random::inline TENSPAN_BUILD {

/// The generator's own words, as `std::uint32_t`, or in pairs as `std::uint64_t`, the earlier in the low half.
template <Element T = std::uint32_t, Space S = Host, Destination Out = NewResult>
auto bits(Generator& generator, const Shape& shape, const Out& out = {}) {
  static_assert(detail::OneOf<T, std::uint32_t, std::uint64_t>,
                "random bits are std::uint32_t or std::uint64_t: for another type, use integers");
  return detail::draw<T, S>("bits", detail::RawBits<T>{}, generator, shape, out);
}

/// Real floats from `low` up to, and never at, `high`. Throws ValueError if `T` has no such value.
template <Element T = float, Space S = Host, Destination Out = NewResult>
auto uniform(Generator& generator, const Shape& shape, double low, double high, const Out& out = {}) {
  if constexpr (detail::OnRealFloats::admits<T>()) {
    return detail::draw<T, S>("uniform", detail::uniform_between<T>(low, high), generator, shape, out);
  } else {
    return detail::placeholder<Tensor<T, Dense<S>>, Out>();
  }
}

/// Real floats in [0, 1).
template <Element T = float, Space S = Host, Destination Out = NewResult>
auto uniform(Generator& generator, const Shape& shape, const Out& out = {}) {
  return uniform<T, S>(generator, shape, 0, 1, out);
}

/// Normal real floats. Throws ValueError unless both numbers are finite, and the standard deviation is not negative.
template <Element T = float, Space S = Host, Destination Out = NewResult>
auto normal(Generator& generator, const Shape& shape, double mean, double deviation, const Out& out = {}) {
  if constexpr (detail::OnRealFloats::admits<T>()) {
    if (!std::isfinite(detail::rounded_to<T>(mean)) || !std::isfinite(detail::rounded_to<T>(deviation)) ||
        deviation < 0) {
      detail::fail<ValueError>(
          "normal: in {}, the mean {} and the deviation {} must be finite, and the second not negative", dtype_of<T>,
          mean, deviation);
    }
    using Value = detail::compute_t<T>;
    return detail::draw<T, S>("normal", detail::Normal<T>{static_cast<Value>(mean), static_cast<Value>(deviation)},
                              generator, shape, out);
  } else {
    return detail::placeholder<Tensor<T, Dense<S>>, Out>();
  }
}

/// Standard normal real floats.
template <Element T = float, Space S = Host, Destination Out = NewResult>
auto normal(Generator& generator, const Shape& shape, const Out& out = {}) {
  return normal<T, S>(generator, shape, 0, 1, out);
}

/// Ones with the given chance, and else zeros. Throws ValueError unless it is between 0 and 1.
template <Element T = bool, Space S = Host, Destination Out = NewResult>
auto bernoulli(Generator& generator, const Shape& shape, double chance, const Out& out = {}) {
  if constexpr (detail::OnOrdered::admits<T>()) {
    detail::check_chance("bernoulli", chance);
    return detail::draw<T, S>("bernoulli", detail::true_with_chance<T>(chance), generator, shape, out);
  } else {
    return detail::placeholder<Tensor<T, Dense<S>>, Out>();
  }
}

/// Integers from `low` up to, and never at, `high`; they are the same whichever type holds them. Throws ValueError if
/// there is none, or if `T` cannot hold them all.
template <Element T = std::int64_t, Space S = Host, detail::Count Low, detail::Count High, Destination Out = NewResult>
auto integers(Generator& generator, const Shape& shape, Low low, High high, const Out& out = {}) {
  if constexpr (detail::OnIntegers::admits<T>()) {
    if (!std::cmp_less(low, high)) detail::fail<ValueError>("integers: the range from {} to {} is empty", low, high);
    if (!std::in_range<T>(low) || !std::in_range<T>(high - 1)) {
      detail::fail<ValueError>("integers: the range from {} to {} does not fit in {}", low, high, dtype_of<T>);
    }
    const auto first = static_cast<std::uint64_t>(low);
    const std::uint64_t count = static_cast<std::uint64_t>(high) - first;
    if constexpr (sizeof(T) == 8) {
      if (count == 0)
        detail::fail<ValueError>("integers: the range from {} to {} is all of {}; use bits", low, high, dtype_of<T>);
      if (count > std::uint64_t{1} << 32)
        return detail::draw<T, S>("integers", detail::UniformInteger<T, 4>{first, count}, generator, shape, out);
    }
    return detail::draw<T, S>("integers", detail::UniformInteger<T, 2>{first, count}, generator, shape, out);
  } else {
    return detail::placeholder<Tensor<T, Dense<S>>, Out>();
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot have them
#define TENSPAN_WITH_DEFAULT_GENERATOR(name, Usual)           \
  template <Element T = Usual, Space S = Host, class... More> \
  auto name(const Shape& shape, const More&... more) {        \
    Generator generator = random::split();                    \
    return random::name<T, S>(generator, shape, more...);     \
  }
// NOLINTEND(bugprone-macro-parentheses)

/// With no generator, each draws from one that it splits from the default.
TENSPAN_WITH_DEFAULT_GENERATOR(bits, std::uint32_t)
TENSPAN_WITH_DEFAULT_GENERATOR(uniform, float)
TENSPAN_WITH_DEFAULT_GENERATOR(normal, float)
TENSPAN_WITH_DEFAULT_GENERATOR(bernoulli, bool)
TENSPAN_WITH_DEFAULT_GENERATOR(integers, std::int64_t)

#undef TENSPAN_WITH_DEFAULT_GENERATOR

}  // namespace random::inline TENSPAN_BUILD
}  // namespace tenspan
