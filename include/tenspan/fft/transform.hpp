#pragma once

// The discrete Fourier transforms. Floats keep their precision, 16-bit floats give float, and integers give double.

#include "tenspan/fft/steps.hpp"
#include "tenspan/ops/arithmetic.hpp"

namespace tenspan::detail {

/// The options for the other direction that scale as these do.
inline fft::Options in_other_direction(fft::Options options) {
  if (options.norm != fft::Norm::ortho)
    options.norm = options.norm == fft::Norm::forward ? fft::Norm::backward : fft::Norm::forward;
  return options;
}

}  // namespace tenspan::detail

namespace tenspan::fft::inline TENSPAN_BUILD {

/// The discrete Fourier transform along an axis. Throws ShapeError if the length is not 1 or more.
template <DenseOperand A, Destination Out = NewResult>
auto fft(const A& a, const Options& options = {}, const Out& out = {}) {
  return detail::fourier_transform<detail::FourierKind::forward>("fft", a, out, options);
}

/// The inverse of `fft`.
template <DenseOperand A, Destination Out = NewResult>
auto ifft(const A& a, const Options& options = {}, const Out& out = {}) {
  return detail::fourier_transform<detail::FourierKind::inverse>("ifft", a, out, options);
}

/// The transform of a real signal of length n: its first `n / 2 + 1` values, of which the rest are the conjugates.
template <DenseOperand A, Destination Out = NewResult>
auto rfft(const A& a, const Options& options = {}, const Out& out = {}) {
  return detail::fourier_transform<detail::FourierKind::from_real>("rfft", a, out, options);
}

/// The inverse of `rfft`. The length is even unless it is given, so give it for an odd signal.
template <DenseOperand A, Destination Out = NewResult>
auto irfft(const A& a, const Options& options = {}, const Out& out = {}) {
  return detail::fourier_transform<detail::FourierKind::to_real>("irfft", a, out, options);
}

/// `fft` along the last two axes.
template <DenseOperand A, Destination Out = NewResult>
auto fft2(const A& a, const AxesOptions& options = {}, const Out& out = {}) {
  return detail::fourier_transform<detail::FourierKind::forward>("fft2", a, out, options, 2);
}

/// The inverse of `fft2`.
template <DenseOperand A, Destination Out = NewResult>
auto ifft2(const A& a, const AxesOptions& options = {}, const Out& out = {}) {
  return detail::fourier_transform<detail::FourierKind::inverse>("ifft2", a, out, options, 2);
}

/// `rfft` along the last axis, and `fft` along the one before it.
template <DenseOperand A, Destination Out = NewResult>
auto rfft2(const A& a, const AxesOptions& options = {}, const Out& out = {}) {
  return detail::fourier_transform<detail::FourierKind::from_real>("rfft2", a, out, options, 2);
}

/// The inverse of `rfft2`. The last length is even unless the shape is given.
template <DenseOperand A, Destination Out = NewResult>
auto irfft2(const A& a, const AxesOptions& options = {}, const Out& out = {}) {
  return detail::fourier_transform<detail::FourierKind::to_real>("irfft2", a, out, options, 2);
}

/// `fft` along every axis.
template <DenseOperand A, Destination Out = NewResult>
auto fftn(const A& a, const AxesOptions& options = {}, const Out& out = {}) {
  return detail::fourier_transform<detail::FourierKind::forward>("fftn", a, out, options, a.rank());
}

/// The inverse of `fftn`.
template <DenseOperand A, Destination Out = NewResult>
auto ifftn(const A& a, const AxesOptions& options = {}, const Out& out = {}) {
  return detail::fourier_transform<detail::FourierKind::inverse>("ifftn", a, out, options, a.rank());
}

/// `rfft` along the last axis, and `fft` along the others.
template <DenseOperand A, Destination Out = NewResult>
auto rfftn(const A& a, const AxesOptions& options = {}, const Out& out = {}) {
  return detail::fourier_transform<detail::FourierKind::from_real>("rfftn", a, out, options, a.rank());
}

/// The inverse of `rfftn`. The last length is even unless the shape is given.
template <DenseOperand A, Destination Out = NewResult>
auto irfftn(const A& a, const AxesOptions& options = {}, const Out& out = {}) {
  return detail::fourier_transform<detail::FourierKind::to_real>("irfftn", a, out, options, a.rank());
}

/// The real spectrum of a signal with Hermitian symmetry, of which `a` is the first half.
template <DenseOperand A, Destination Out = NewResult>
auto hfft(const A& a, const Options& options = {}, const Out& out = {}) {
  const auto conjugates = conj(detail::as_type<std::complex<detail::fourier_t<A>>>(a));
  return detail::fourier_transform<detail::FourierKind::to_real>("hfft", conjugates, out,
                                                                 detail::in_other_direction(options));
}

/// The inverse of `hfft`.
template <DenseOperand A, Destination Out = NewResult>
auto ihfft(const A& a, const Options& options = {}, const Out& out = {}) {
  return conj(detail::fourier_transform<detail::FourierKind::from_real>("ihfft", a, NewResult{},
                                                                        detail::in_other_direction(options)),
              out);
}

}  // namespace tenspan::fft::inline TENSPAN_BUILD
