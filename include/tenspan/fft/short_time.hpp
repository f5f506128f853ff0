#pragma once

// The spectra of overlapping segments of a real signal, along its last axis, as `scipy.signal.stft` takes them.

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <optional>

#include "tenspan/fft/frames.hpp"
#include "tenspan/fft/frequencies.hpp"
#include "tenspan/fft/transform.hpp"
#include "tenspan/fft/windows.hpp"
#include "tenspan/ops/reduce.hpp"

namespace tenspan::fft {

/// The options of `stft`. Give `istft` the same.
struct ShortTimeOptions {
  /// Samples per unit of time. SciPy's `fs`.
  double rate = 1;
  /// The samples in a segment: by default the window's, or 256. SciPy's `nperseg`.
  std::optional<std::int64_t> segment = {};
  /// The samples that neighbouring segments share: by default half. SciPy's `noverlap`.
  std::optional<std::int64_t> overlap = {};
  /// The length to which a segment is padded with zeros. SciPy's `nfft`.
  std::optional<std::int64_t> length = {};
  /// Whether the first segment is centred on the first sample, with zeros before it. If not, it starts there.
  bool centered = true;
};

/// What `stft` gives.
template <class T, Space S = Host>
struct ShortTimeSpectrum {
  /// In cycles per unit of time.
  Tensor<T, Dense<S>> frequencies;
  /// Of each segment's centre.
  Tensor<T, Dense<S>> times;
  /// Of shape (..., frequencies, times). Each is divided by the window's sum.
  Tensor<std::complex<T>, Dense<S>> spectrum;
};

}  // namespace tenspan::fft

namespace tenspan::detail::inline TENSPAN_BUILD {

/// The options, with their defaults filled in and checked.
struct Segmenting {
  static constexpr std::int64_t usual_segment = 256;

  [[gnu::noinline]] Segmenting(const char* op, const fft::ShortTimeOptions& options, const Shape& window) {
    check_is_line(op, "the window", window);
    segment = options.segment.value_or(window[0]);
    if (segment != window[0] || segment == 0)
      fail<ShapeError>("{}: a window of {} samples cannot taper segments of {}", op, window[0], segment);
    const std::int64_t overlap = options.overlap.value_or(segment / 2);
    if (overlap < 0 || overlap >= segment)
      fail<ValueError>("{}: segments of {} samples cannot overlap by {}", op, segment, overlap);
    hop = segment - overlap;
    length = options.length.value_or(segment);
    if (length < segment) fail<ValueError>("{}: the length {} is less than the segment's {}", op, length, segment);
    if (!(options.rate > 0) || std::isinf(options.rate))
      fail<ValueError>("{}: the rate must be positive and finite, not {}", op, options.rate);
    border = options.centered ? segment / 2 : 0;
  }

  [[nodiscard]] std::int64_t frames_for(std::int64_t samples) const {
    return 1 + divide_up(std::max<std::int64_t>(samples + 2 * border - segment, 0), hop);
  }
  [[nodiscard]] std::int64_t samples_in(std::int64_t frames) const { return (frames - 1) * hop + segment; }

  std::int64_t segment;
  std::int64_t hop;
  std::int64_t length;
  std::int64_t border;
};

template <DenseOperand A>
auto sum_of_window(const char* op, const A& window) {
  const auto total = read_item(sum(window));
  if (total == 0 || !std::isfinite(total))
    fail<ValueError>("{}: the window's sum is {}, so it cannot scale a spectrum", op, total);
  return total;
}

/// The sum of the squared windows over each sample, or infinity where there is next to none. Throws ValueError if that
/// is so anywhere but at the ends.
template <DenseOperand A>
auto window_weights(const A& window, std::int64_t frames, std::int64_t hop) {
  using T = element_t<A>;
  const auto squares = square(window);
  const auto inner = sum(fitted<T>("istft", squares, {round_up(window.size(), hop)}).view({-1, hop}), {0});
  const T least = read_item(max(inner)) * T(1e-10);
  if (!(read_item(min(inner)) > least))
    fail<ValueError>("istft: windows of {} samples that are {} apart miss some samples; let them overlap more",
                     window.size(), hop);
  const auto weights = overlapped(squares.broadcast_to({frames, window.size()}), hop);
  return where(greater(weights, least), weights, std::numeric_limits<T>::infinity());
}

template <DenseOperand A>
auto usual_window(const A& a, const fft::ShortTimeOptions& options) {
  return fft::hann<fourier_t<A>, space_t<A>>(options.segment.value_or(Segmenting::usual_segment), fft::Window::periodic,
                                             NewResult{a.device()});
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD

namespace tenspan::fft::inline TENSPAN_BUILD {

/// The short-time Fourier transform, with a window of any real type. Zeros fill the last segment.
template <DenseOperand A, DenseOperand Taper>
auto stft(const A& signal, const Taper& window, const ShortTimeOptions& options = {}) {
  using T = detail::fourier_t<A>;
  using S = space_t<A>;
  static_assert(!detail::Complex<element_t<A>> && !detail::Complex<element_t<Taper>>,
                "stft takes a real signal and a real window");
  const detail::Segmenting cuts("stft", options, window.shape());
  if (signal.rank() == 0) detail::fail<ShapeError>("stft: a tensor with no axes is not a signal");
  const std::int64_t frames = cuts.frames_for(signal.extent(-1));
  const auto taper = detail::as_type<T>(window);
  const auto padded = detail::among_zeros<T>("stft", signal, cuts.border, cuts.samples_in(frames));
  const auto tapered =
      multiply(detail::frames_of(padded, cuts.segment, cuts.hop), divide(taper, detail::sum_of_window("stft", taper)));
  const double first = options.centered ? 0 : static_cast<double>(cuts.segment) / 2;
  const double last = first + static_cast<double>((frames - 1) * cuts.hop);
  const NewResult place{signal.device()};
  return ShortTimeSpectrum<T, S>{rfftfreq<T, S>(cuts.length, 1 / options.rate, place),
                                 linspace<T, S>(first / options.rate, last / options.rate, frames, place),
                                 rfft(tapered, {.length = cuts.length}).transpose(-1, -2)};
}

/// The same with the periodic Hann window.
template <DenseOperand A>
auto stft(const A& signal, const ShortTimeOptions& options = {}) {
  return stft(signal, detail::usual_window(signal, options), options);
}

/// The signal whose `stft` is nearest to a spectrum, followed by the zeros that filled its last segment. Throws
/// ValueError if the windows leave gaps.
template <DenseOperand A, DenseOperand Taper>
auto istft(const A& spectrum, const Taper& window, const ShortTimeOptions& options = {}) {
  using T = detail::fourier_t<A>;
  static_assert(!detail::Complex<element_t<Taper>>, "istft takes a real window");
  const detail::Segmenting cuts("istft", options, window.shape());
  if (spectrum.rank() < 2 || spectrum.extent(-2) != cuts.length / 2 + 1 || spectrum.extent(-1) == 0) {
    detail::fail<ShapeError>(
        "istft: these options need a spectrum of shape (..., {}, times), not {}; give it those of stft",
        cuts.length / 2 + 1, spectrum.shape());
  }
  const std::int64_t frames = spectrum.extent(-1);
  const auto taper = detail::as_type<T>(window);
  const auto weights = detail::window_weights(taper, frames, cuts.hop);
  const auto pieces = irfft(spectrum.transpose(-1, -2), {.length = cuts.length}).slice_axis(-1, range(0, cuts.segment));
  multiply(pieces, multiply(taper, detail::sum_of_window("istft", taper)), into(pieces));
  const Range kept = range(cuts.border, cuts.samples_in(frames) - cuts.border);
  return divide(detail::overlapped(pieces, cuts.hop).slice_axis(-1, kept), weights.slice(kept));
}

/// The same with the periodic Hann window.
template <DenseOperand A>
auto istft(const A& spectrum, const ShortTimeOptions& options = {}) {
  return istft(spectrum, detail::usual_window(spectrum, options), options);
}

}  // namespace tenspan::fft::inline TENSPAN_BUILD
