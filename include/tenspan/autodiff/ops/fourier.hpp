#pragma once

// The Fourier transforms, for variables.

#include "tenspan/autodiff/ops/elementwise.hpp"
#include "tenspan/autodiff/ops/rearranging.hpp"
#include "tenspan/autodiff/rules/fourier.hpp"
#include "tenspan/fft/frequencies.hpp"

namespace tenspan {
namespace detail::autodiff::inline TENSPAN_BUILD {

template <FourierKind Kind, class T, class S, class Options, class... Count>
auto record_transform(const char* op, const Variable<T, S>& a, const Options& options, Count... usual_count) {
  const auto result = fourier_transform<Kind>(op, a.value(), NewResult{}, options, usual_count...);
  return record(op, FourierRule(FourierSteps(op, Kind, a.shape(), options, usual_count...), options.norm), result, a);
}

}  // namespace detail::autodiff::inline TENSPAN_BUILD

namespace fft::inline TENSPAN_BUILD {

#define TENSPAN_RECORD_TRANSFORMS(name, kind)                                                              \
  template <class T, class S>                                                                              \
  auto name(const Variable<T, S>& a, const Options& options = {}) {                                        \
    return detail::autodiff::record_transform<detail::FourierKind::kind>(#name, a, options);               \
  }                                                                                                        \
  template <class T, class S>                                                                              \
  auto name##2(const Variable<T, S>& a, const AxesOptions& options = {}) {                                 \
    return detail::autodiff::record_transform<detail::FourierKind::kind>(#name "2", a, options, 2);        \
  }                                                                                                        \
  template <class T, class S>                                                                              \
  auto name##n(const Variable<T, S>& a, const AxesOptions& options = {}) {                                 \
    return detail::autodiff::record_transform<detail::FourierKind::kind>(#name "n", a, options, a.rank()); \
  }

TENSPAN_RECORD_TRANSFORMS(fft, forward)
TENSPAN_RECORD_TRANSFORMS(ifft, inverse)
TENSPAN_RECORD_TRANSFORMS(rfft, from_real)
TENSPAN_RECORD_TRANSFORMS(irfft, to_real)

#undef TENSPAN_RECORD_TRANSFORMS

template <class T, class S>
auto hfft(const Variable<T, S>& a, const Options& options = {}) {
  return irfft(tenspan::conj(a), detail::in_other_direction(options));
}

template <class T, class S>
auto ihfft(const Variable<T, S>& a, const Options& options = {}) {
  return tenspan::conj(rfft(a, detail::in_other_direction(options)));
}

template <class T, class S>
auto dct(const Variable<T, S>& a, const CosineOptions& options = {}) {
  return detail::autodiff::record("dct", detail::autodiff::CosineRule{{}, options, false}, dct(a.value(), options), a);
}

template <class T, class S>
auto idct(const Variable<T, S>& a, const CosineOptions& options = {}) {
  return detail::autodiff::record("idct", detail::autodiff::CosineRule{{}, options, true}, idct(a.value(), options), a);
}

#define TENSPAN_RECORD_SHIFT(name, inverse)                                                                        \
  template <class T, class S>                                                                                      \
  auto name(const Variable<T, S>& a, const Axes& axes) {                                                           \
    const auto result = name(a.value(), axes);                                                                     \
    return detail::autodiff::record(#name, detail::autodiff::centering_rule(a.shape(), axes, inverse), result, a); \
  }                                                                                                                \
  template <class T, class S>                                                                                      \
  auto name(const Variable<T, S>& a) {                                                                             \
    return name(a, detail::all_axes(a.rank()));                                                                    \
  }

TENSPAN_RECORD_SHIFT(fftshift, false)
TENSPAN_RECORD_SHIFT(ifftshift, true)

#undef TENSPAN_RECORD_SHIFT

}  // namespace fft::inline TENSPAN_BUILD
}  // namespace tenspan
