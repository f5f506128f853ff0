#pragma once

// Runs an elementwise function over many arguments, as scalars, as batches and through the table of kernels, and
// compares it with a reference.

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

#include "tenspan/cpu/elementwise/elementwise.hpp"
#include "tenspan/math/domain.hpp"
#include "tenspan/math/simd.hpp"

// A reference for one of the functions that MinGW gets wrong.
#if TENSPAN_MINGW_GCC
#include <quadmath.h>
#define TENSPAN_TEST_EXACT(name) [](auto x, auto... rest) { return static_cast<decltype(x)>(name##q(x, rest...)); }
#else
#define TENSPAN_TEST_EXACT(name) [](auto... arguments) { return std::name(arguments...); }
#endif

namespace math_tests {

namespace detail = tenspan::detail;

inline const bool emulated = std::getenv("TENSPAN_TEST_EMULATED") != nullptr;

/// Fewer under an emulator.
inline std::size_t samples(std::size_t count) { return emulated ? count / 64 : count; }

/// The type of the reference.
template <class T>
using Wide = std::conditional_t<std::same_as<T, float>, double, long double>;

/// Columns of arguments; a function of one argument ignores `second`.
template <class T>
struct Arguments {
  void add(T one, T other = 0) {
    first.push_back(one);
    second.push_back(other);
  }

  std::vector<T> first;
  std::vector<T> second;
};

/// Calls the function on values of the type `V`, which is a scalar or a batch.
template <class V, class Result, class T, class Function>
std::vector<Result> evaluate(Function function, Arguments<T> arguments) {
  const std::size_t count = arguments.first.size();
  arguments.first.resize(count + detail::lanes_of<V>);
  arguments.second.resize(count + detail::lanes_of<V>);
  std::vector<Result> results(arguments.first.size());
  for (std::size_t index = 0; index < count; index += detail::lanes_of<V>) {
    const V first = detail::load<V>(&arguments.first[index]);
    if constexpr (std::is_invocable_v<Function, V>) {
      detail::store(&results[index], function(first));
    } else {
      detail::store(&results[index], function(first, detail::load<V>(&arguments.second[index])));
    }
  }
  results.resize(count);
  return results;
}

/// The same through the loop that the table of kernels has for this process's instruction set.
template <class T, class Function>
std::vector<T> evaluate_by_kernel(Function function, const Arguments<T>& arguments) {
  std::vector<T> results(arguments.first.size());
  const tenspan::Shape shape{results.size()};
  const tenspan::TensorSpan<T> target(results.data(), shape);
  const tenspan::TensorSpan<const T> first(arguments.first.data(), shape);
  const tenspan::TensorSpan<const T> second(arguments.second.data(), shape);
  if constexpr (std::is_invocable_v<Function, T>) {
    detail::elementwise_kernel(tenspan::Cpu{}, function, target, first);
  } else {
    detail::elementwise_kernel(tenspan::Cpu{}, function, target, first, second);
  }
  return results;
}

/// The places where functions overflow, underflow or change method, with their neighbours and both signs.
template <class T>
std::vector<T> special_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{Limits::quiet_NaN(), -Limits::quiet_NaN()};
  const T whole = 1 / Limits::epsilon();
  for (const T centre : {T(0),
                         T(0.5),
                         T(1),
                         T(1.5),
                         T(2),
                         T(2.5),
                         T(3),
                         T(4),
                         T(87),
                         T(200),
                         T(708),
                         whole,
                         whole / 2,
                         2 * whole,
                         Limits::epsilon(),
                         Limits::min(),
                         Limits::max(),
                         std::sqrt(Limits::max()),
                         std::log(Limits::max()),
                         std::log(Limits::max()) + std::numbers::ln2_v<T>,
                         std::log(Limits::min()),
                         std::log(Limits::denorm_min()),
                         T(Limits::max_exponent),
                         std::numbers::pi_v<T> / 2,
                         std::numbers::sqrt2_v<T>}) {
    for (const T value : {std::nextafter(centre, T(0)), centre, std::nextafter(centre, Limits::infinity())}) {
      values.insert(values.end(), {value, -value});
    }
  }
  return values;
}

/// Special values, a stride through every encoding, and closer looks at moderate sizes. They come in order and then
/// shuffled, since a batch whose lanes are all ordinary takes another path than a mixed one.
template <class T>
Arguments<T> whole_range(std::size_t count) {
  using Bits = detail::unsigned_t<sizeof(T)>;
  std::mt19937_64 engine(1);
  std::vector<T> values = special_values<T>();
  const auto stride = static_cast<Bits>(~Bits{0} / samples(count));
  for (Bits step = 0; step < samples(count); ++step)
    values.push_back(std::bit_cast<T>(step * (stride - 1 + stride % 2)));
  for (const T reach : {T(1), T(6), T(110), T(760)}) {
    std::uniform_real_distribution<T> uniform(-reach, reach);
    for (std::size_t step = 0; step < samples(count) / 4; ++step) values.push_back(uniform(engine));
  }
  for (int turn = -140; turn <= 140; ++turn) values.push_back(static_cast<T>(turn * std::numbers::pi / 2));
  for (int power = 1; power < std::numeric_limits<T>::digits; ++power) {
    values.insert(values.end(), {1 - std::ldexp(T(1.3), -power), 1 + std::ldexp(T(1.3), -power)});
  }
  Arguments<T> arguments;
  for (const T value : values) arguments.add(value);
  std::shuffle(values.begin(), values.end(), engine);
  for (const T value : values) arguments.add(value);
  return arguments;
}

/// Every pair of special values, then pairs from the whole range, of moderate size, and with a whole second.
template <class T>
Arguments<T> whole_plane(std::size_t count) {
  Arguments<T> arguments;
  const std::vector<T> special = special_values<T>();
  for (const T first : special) {
    for (const T second : special) arguments.add(first, second);
  }
  std::mt19937_64 engine(2);
  std::uniform_real_distribution<T> uniform(-1, 1);
  const auto anywhere = [&] { return std::bit_cast<T>(static_cast<detail::unsigned_t<sizeof(T)>>(engine())); };
  for (std::size_t step = 0; step < samples(count); ++step) {
    const T one = uniform(engine);
    const T other = uniform(engine);
    const T far = anywhere();
    arguments.add(far, step % 2 == 0 ? anywhere() : other);
    arguments.add(10 * one, 40 * other);
    arguments.add(step % 2 == 0 ? 1 + one / 1024 : 3 * one, std::rint(step % 2 == 0 ? 90000 * other : 70 * other));
  }
  return arguments;
}

/// The error in units of the last place. NaN, a true infinity or zero, and the sign must all be right.
template <class T>
double ulp_error(T actual, Wide<T> exact) {
  using Limits = std::numeric_limits<T>;
  constexpr double wrong = std::numeric_limits<double>::infinity();
  if (std::isnan(exact) || std::isnan(actual)) return std::isnan(exact) && std::isnan(actual) ? 0 : wrong;
  if (std::signbit(exact) != std::signbit(actual)) return wrong;
  const auto rounded = static_cast<T>(exact);
  if (std::isinf(rounded) || std::isinf(actual) || exact == 0) return actual == rounded ? 0 : wrong;
  const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1) - (Limits::digits - 1);
  return static_cast<double>(std::ldexp(std::abs(actual - exact), -exponent));
}

template <class T>
void expect_close(const char* form, const std::vector<T>& results, const std::vector<Wide<T>>& exact,
                  const Arguments<T>& arguments, double most_ulps) {
  double worst = 0;
  std::size_t place = 0;
  for (std::size_t index = 0; index < results.size(); ++index) {
    const double error = ulp_error(results[index], exact[index]);
    if (error > worst) std::tie(worst, place) = std::pair(error, index);
  }
  EXPECT_LE(worst, most_ulps) << form << " of " << 8 * sizeof(T) << " bits at " << std::hexfloat
                              << arguments.first[place] << ", " << arguments.second[place] << " gave " << results[place]
                              << ", not " << static_cast<double>(exact[place]);
}

template <class T, class Function, class Reference>
void expect_matches(Function function, Reference reference, const Arguments<T>& arguments, double most_ulps) {
  std::vector<Wide<T>> exact(arguments.first.size());
  for (std::size_t index = 0; index < exact.size(); ++index) {
    const double first = arguments.first[index];
    const double second = arguments.second[index];
    // Bochs computes long double's logarithms and inverse tangents less accurately than the functions under test.
    exact[index] = emulated ? reference(first, second) : reference(Wide<T>(first), Wide<T>(second));
  }
  expect_close("a scalar", evaluate<T, T>(function, arguments), exact, arguments, most_ulps);
  expect_close("a kernel", evaluate_by_kernel(function, arguments), exact, arguments, most_ulps);
  using Batch = detail::Batch<T, std::derived_from<Function, detail::Interleaved> ? 2 : 1>;
  if constexpr (std::is_invocable_v<Function, Batch> || std::is_invocable_v<Function, Batch, Batch>) {
    expect_close("a batch", evaluate<Batch, T>(function, arguments), exact, arguments, most_ulps);
  }
}

/// Checks a function of one argument, in float and double.
template <class Function, class Reference>
void check_unary(Reference reference, double most_ulps = 4, std::size_t float_samples = 40'000) {
  const auto of_first = [&](auto first, auto /*second*/) { return reference(first); };
  expect_matches(Function{}, of_first, whole_range<float>(float_samples), most_ulps);
  expect_matches(Function{}, of_first, whole_range<double>(20'000), most_ulps);
}

/// Checks a function of two arguments, in float and double.
template <class Function, class Reference>
void check_binary(Reference reference, double most_ulps = 4) {
  expect_matches(Function{}, reference, whole_plane<float>(40'000), most_ulps);
  expect_matches(Function{}, reference, whole_plane<double>(10'000), most_ulps);
}

}  // namespace math_tests
