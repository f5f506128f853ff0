#pragma once

// The convolution and the correlation of two lines.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "tenspan/cpu/fft/sliding.hpp"
#include "tenspan/fft/frames.hpp"
#include "tenspan/fft/transform.hpp"
#include "tenspan/ops/matmul.hpp"

namespace tenspan {

/// Which sums `convolve` and `correlate` give, for lines of lengths n and m with n >= m.
enum class ConvolveMode : std::uint8_t {
  /// All n + m - 1 in which the lines meet.
  full,
  /// The middle n.
  same,
  /// The n - m + 1 in which the shorter lies wholly within the longer.
  valid,
};

/// How they find those.
enum class ConvolveMethod : std::uint8_t {
  /// By FFT where that is quicker and the elements are finite floats. A sum's rounding error is then relative to the
  /// largest sums near it.
  quickest,
  /// Term by term, so that each sum's error is relative to its own terms.
  direct,
};

namespace detail::inline TENSPAN_BUILD {

/// Some neighbouring sums of the full convolution of a signal with a kernel that is no longer.
template <class T, class S>
class SlidingSums {
 public:
  using Line = Tensor<const T, Dense<S>>;
  using Result = Tensor<T, Dense<S>>;

  SlidingSums(const char* op, Line signal, Line kernel, std::int64_t first, std::int64_t count)
      : op_(op),
        signal_(std::move(signal)),
        kernel_(std::move(kernel)),
        taps_(kernel_.size()),
        first_(first),
        count_(count) {}

  [[nodiscard]] Result find([[maybe_unused]] ConvolveMethod method) const {
    if constexpr (Inexact<T>) {
      if (method == ConvolveMethod::quickest && is_quicker_by_fft()) {
        // One value that is not finite would spoil its whole block.
        if (Result sums = by_fft(); is_finite(sums)) return sums;
      }
    }
    return directly();
  }

 private:
  /// The most terms that are worked on at once, so that copies stay small.
  static constexpr std::int64_t chunk_terms = HostAccessible<S> ? 1 << 16 : 1 << 24;

  static bool is_finite(const Line& values) { return read_item(all(isfinite(values))); }

  [[nodiscard]] Result allocate(std::int64_t count) const {
    return allocate_tensor<T, S>(op_, {count}, signal_.device());
  }

  /// The samples that so many sums from the `begin`th on are made of, with zeros past both ends of the signal.
  [[nodiscard]] Line samples_for(std::int64_t begin, std::int64_t sums) const {
    const std::int64_t start = first_ + begin - (taps_ - 1);
    const std::int64_t length = sums + taps_ - 1;
    Line present = signal_.slice(range(std::max<std::int64_t>(start, 0), start + length));
    if (present.size() == length && present.is_contiguous()) return present;
    return among_zeros<T>(op_, present, std::max<std::int64_t>(-start, 0), length);
  }

  [[nodiscard]] Result directly() const {
    Result sums = allocate(count_);
    const auto weights = clone(kernel_.flip());
    const std::int64_t chunk = std::max<std::int64_t>(HostAccessible<S> ? chunk_terms : chunk_terms / taps_, 1);
    for (std::int64_t begin = 0; begin < count_; begin += chunk) {
      const auto part = sums.slice(range(begin, begin + chunk));
      write_sums(part, samples_for(begin, part.size()), weights);
    }
    if constexpr (Inexact<T>) {
      if (!is_finite(weights)) redo_ends(sums, weights);
    }
    return sums;
  }

  void write_sums(const Result& sums, const Line& samples, const Line& weights) const {
    if constexpr (HostAccessible<S> && Batchable<T>) {
      if (taps_ <= most_sliding_taps)
        return slide_weights(sums.data(), sums.size(), samples.data(), weights.data(), taps_);
    }
    matmul(frames_of(samples, taps_, 1), weights, into(sums));
  }

  /// The zeros past the signal's ends are no terms, though their products with such weights are NaN.
  void redo_ends(const Result& sums, const Line& weights) const {
    for (std::int64_t index = 0; index < count_; ++index) {
      const std::int64_t start = first_ + index - (taps_ - 1);
      if (start >= 0 && start + taps_ <= signal_.size()) continue;
      const std::int64_t skipped = std::max<std::int64_t>(-start, 0);
      const Line present = signal_.slice(range(start + skipped, start + taps_));
      matmul(present, weights.slice(range(skipped, skipped + present.size())), into(sums.slice(index)));
    }
  }

  /// The length of a block's transform, of whose sums all but the first `taps - 1` are right.
  [[nodiscard]] std::int64_t block() const {
    return 2 * next_smooth(divide_up(std::min(std::max<std::int64_t>(5 * taps_, 1024), count_ + taps_ - 1), 2));
  }

  [[nodiscard]] bool is_quicker_by_fft() const {
    constexpr double terms_per_butterfly = Complex<T> ? 2 : 6;
    constexpr double terms_to_start = 50'000;
    const auto length = static_cast<double>(block());
    const auto blocks = static_cast<double>(divide_up(count_, block() - taps_ + 1));
    return static_cast<double>(count_) * static_cast<double>(taps_) >
           terms_per_butterfly * (blocks + 0.5) * length * std::log2(length) + terms_to_start;
  }

  template <bool Inverse, DenseOperand A>
  [[nodiscard]] auto transformed(const A& lines, std::int64_t length) const {
    constexpr FourierKind kind = Complex<T> ? (Inverse ? FourierKind::inverse : FourierKind::forward)
                                            : (Inverse ? FourierKind::to_real : FourierKind::from_real);
    return fourier_transform<kind>(op_, lines, NewResult{}, fft::Options{.length = length});
  }

  [[nodiscard]] Result by_fft() const {
    const std::int64_t length = block();
    const std::int64_t hop = length - taps_ + 1;
    const std::int64_t blocks = divide_up(count_, hop);
    const std::int64_t together = round_up(divide_up(chunk_terms, length), length <= chunk_terms ? 16 : 1);
    const Result sums = allocate(blocks * hop).view({blocks, hop});
    const auto response = transformed<false>(kernel_, length);
    for (std::int64_t begin = 0; begin < blocks; begin += together) {
      const auto part = sums.slice(range(begin, begin + together));
      const auto spectra = transformed<false>(frames_of(samples_for(begin * hop, part.size()), length, hop), length);
      multiply(spectra, response, into(spectra));
      copy(transformed<true>(spectra, length).slice_axis(1, range(taps_ - 1, {})), into(part));
    }
    return sums.view({-1}).slice(range(0, count_));
  }

  const char* op_;
  Line signal_;
  Line kernel_;
  std::int64_t taps_;
  std::int64_t first_;
  std::int64_t count_;
};

/// Where the shorter line's length is even, the middle sums start at one of two places: the later if `leans_late`.
template <class T, class S>
Tensor<T, Dense<S>> convolve_lines(const char* op, Tensor<const T, Dense<S>> a, Tensor<const T, Dense<S>> b,
                                   ConvolveMode mode, ConvolveMethod method, bool leans_late) {
  if (a.rank() != 1 || b.rank() != 1 || a.empty() || b.empty())
    fail<ShapeError>("{}: both operands must have one axis and some elements, not shapes {} and {}", op, a.shape(),
                     b.shape());
  check_same_device(op, a.device(), b.device());
  if (a.size() < b.size()) std::swap(a, b);
  const std::int64_t extra = b.size() - 1;
  std::int64_t first = 0;
  std::int64_t count = a.size();
  if (mode == ConvolveMode::full) count += extra;
  if (mode == ConvolveMode::same) first = (extra + (leans_late ? 1 : 0)) / 2;
  if (mode == ConvolveMode::valid) count -= first = extra;
  return SlidingSums<T, S>(op, a, b, first, count).find(method);
}

TENSPAN_FUNCTION_INSTANCE(convolve_lines<float, Host>);
TENSPAN_FUNCTION_INSTANCE(convolve_lines<double, Host>);

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The convolution of two lines of one element type: sum k of the full result is that of `a[i] * b[k - i]`. Throws
/// ShapeError if either is empty or is not a line.
template <DenseOperand A, DenseOperand B, Destination Out = NewResult>
auto convolve(const A& a, const B& b, ConvolveMode mode = ConvolveMode::full,
              ConvolveMethod method = ConvolveMethod::quickest, const Out& out = {}) {
  using T = detail::compute_t<element_t<A>>;
  return detail::deliver_as<element_t<A>>(
      "convolve",
      detail::convolve_lines("convolve", detail::as_type<T>(a), detail::beside<T, A>(b), mode, method, false), out);
}

/// The cross-correlation: for each shift k, the sum of `a[i + k] * conj(b[i])`. As in NumPy, the usual mode is `valid`.
template <DenseOperand A, DenseOperand B, Destination Out = NewResult>
auto correlate(const A& a, const B& b, ConvolveMode mode = ConvolveMode::valid,
               ConvolveMethod method = ConvolveMethod::quickest, const Out& out = {}) {
  using T = detail::compute_t<element_t<A>>;
  detail::TensorLike<A, const T> kernel = detail::beside<T, A>(b).flip();
  if constexpr (detail::Complex<T>) kernel = conj(kernel);
  return detail::deliver_as<element_t<A>>(
      "correlate",
      detail::convolve_lines("correlate", detail::as_type<T>(a), kernel, mode, method, a.size() < b.size()), out);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
