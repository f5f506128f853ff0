#pragma once

// Windows, which taper a piece of a signal before its transform.

#include <cmath>
#include <cstdint>
#include <numbers>

#include "tenspan/ops/literal.hpp"

namespace tenspan::fft {

/// Where a window ends.
enum class Window : std::uint8_t {
  /// As it began, for designing filters. NumPy's windows are such.
  symmetric,
  /// One sample short of that, for taking spectra.
  periodic,
};

}  // namespace tenspan::fft

namespace tenspan::detail::inline TENSPAN_BUILD {

/// `height` takes a place from -1 at the start to 0 in the middle.
template <class T, class S, Destination Out>
auto window_of(const char* op, std::int64_t length, fft::Window kind, FunctionRef<double(double)> height,
               const Out& out) {
  static_assert(RealFloat<T>, "a window needs a real floating-point type");
  checked_size(op, {length});
  const std::int64_t period = kind == fft::Window::periodic ? length : length - 1;
  return from_host_values<T, S>({length}, out, [&](T* values) {
    if (length == 1) values[0] = static_cast<T>(1.0);
    for (std::int64_t index = 0; 2 * index <= period && length > 1; ++index) {
      values[index] = static_cast<T>(height(static_cast<double>(2 * index - period) / static_cast<double>(period)));
      if (period - index < length) values[period - index] = values[index];
    }
  });
}

/// The modified Bessel function I0 over exp, for an argument that is not negative: by its power series, or by its
/// asymptotic one where that is exact enough.
inline double scaled_bessel(double x) {
  const bool is_large = x > 25;
  double total = 0;
  double term = 1;
  for (int order = 1; total + term != total; ++order) {
    total += term;
    term *= is_large ? (2 * order - 1) * (2 * order - 1) / (8 * x * order) : x * x / (4 * order * order);
  }
  return is_large ? total / std::sqrt(2 * std::numbers::pi) / std::sqrt(x) : total * std::exp(-x);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD

namespace tenspan::fft::inline TENSPAN_BUILD {

/// The Hann window, a raised cosine that starts at zero. NumPy calls it `hanning`.
template <Element T = double, Space S = Host, Destination Out = NewResult>
auto hann(std::int64_t length, Window kind = Window::symmetric, const Out& out = {}) {
  const auto height = [](double place) { return 0.5 + 0.5 * std::cos(std::numbers::pi * place); };
  return detail::window_of<T, S>("hann", length, kind, height, out);
}

/// The Hamming window, a raised cosine that starts at 0.08.
template <Element T = double, Space S = Host, Destination Out = NewResult>
auto hamming(std::int64_t length, Window kind = Window::symmetric, const Out& out = {}) {
  const auto height = [](double place) { return 0.54 + 0.46 * std::cos(std::numbers::pi * place); };
  return detail::window_of<T, S>("hamming", length, kind, height, out);
}

/// The Blackman window, which leaks less than Hann's into distant frequencies, and more into near ones.
template <Element T = double, Space S = Host, Destination Out = NewResult>
auto blackman(std::int64_t length, Window kind = Window::symmetric, const Out& out = {}) {
  const auto height = [](double place) {
    const double cosine = std::cos(std::numbers::pi * place);
    return (1 + cosine) * (0.34 + 0.16 * cosine);
  };
  return detail::window_of<T, S>("blackman", length, kind, height, out);
}

/// The Kaiser window, which is flat for a `beta` of 0 and narrows as that grows. Throws ValueError unless it is finite.
template <Element T = double, Space S = Host, Destination Out = NewResult>
auto kaiser(std::int64_t length, double beta, Window kind = Window::symmetric, const Out& out = {}) {
  if (!std::isfinite(beta)) detail::fail<ValueError>("kaiser: beta must be finite, not {}", beta);
  const double top = std::abs(beta);
  const auto height = [top, at_top = detail::scaled_bessel(top)](double place) {
    const double x = top * std::sqrt((1 - place) * (1 + place));
    return std::exp(x - top) * detail::scaled_bessel(x) / at_top;
  };
  return detail::window_of<T, S>("kaiser", length, kind, height, out);
}

}  // namespace tenspan::fft::inline TENSPAN_BUILD
