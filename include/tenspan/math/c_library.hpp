#pragma once

// The functions of <cmath> and <complex>, mended where a platform's are wrong.

#include <cmath>
#include <complex>

#include "tenspan/core/config.hpp"

#if TENSPAN_MINGW_GCC
// MinGW puts x87 instructions in the place of these functions of Windows. They know only 66 bits of pi, so they lose
// digits near its multiples, and all of them for a large angle. A whole power loses digits to repeated squaring.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" double (*__imp_sin)(double);
extern "C" double (*__imp_cos)(double);
extern "C" double (*__imp_tan)(double);
extern "C" double (*__imp_pow)(double, double);
// NOLINTEND(bugprone-reserved-identifier)
#endif

namespace tenspan::detail::c_library {

// A qualified name is sought there only if it is not found here.
using namespace std;  // NOLINT(google-build-using-namespace)

#if defined(__GLIBCXX__) && defined(__GLIBC__)
inline constexpr bool has_sound_complex_tanh = true;
#else
inline constexpr bool has_sound_complex_tanh = false;
#endif

#if TENSPAN_MINGW_GCC

/// The same direction, as an angle that is small enough for the x87.
template <class T>
T reduced(T angle) {
  if (!std::isfinite(angle) || std::abs(angle) < 1024) return angle;
  return static_cast<T>(std::atan2(__imp_sin(angle), __imp_cos(angle)));
}

// The first is for a function that repeats along the real axis, and the second along the imaginary one.
#define TENSPAN_CIRCULAR(name, T)                                        \
  inline T name(T angle) { return static_cast<T>(__imp_##name(angle)); } \
  inline complex<T> name(const complex<T>& z) { return std::name(complex<T>(reduced(z.real()), z.imag())); }
#define TENSPAN_HYPERBOLIC(name, T)           \
  inline T name(T x) { return std::name(x); } \
  inline complex<T> name(const complex<T>& z) { return std::name(complex<T>(z.real(), reduced(z.imag()))); }
#define TENSPAN_MENDED(Kind, name) Kind(name, float) Kind(name, double)

TENSPAN_MENDED(TENSPAN_CIRCULAR, sin)
TENSPAN_MENDED(TENSPAN_CIRCULAR, cos)
TENSPAN_MENDED(TENSPAN_CIRCULAR, tan)
TENSPAN_MENDED(TENSPAN_HYPERBOLIC, exp)
TENSPAN_MENDED(TENSPAN_HYPERBOLIC, sinh)
TENSPAN_MENDED(TENSPAN_HYPERBOLIC, cosh)

#undef TENSPAN_MENDED
#undef TENSPAN_HYPERBOLIC
#undef TENSPAN_CIRCULAR

inline double pow(double base, double exponent) { return __imp_pow(base, exponent); }
inline float pow(float base, float exponent) { return static_cast<float>(__imp_pow(base, exponent)); }

/// MinGW's cancels just above 1.
inline double acosh(double x) {
  const double excess = x - 1;
  return excess > 0 && excess < 1 ? std::log1p(excess + std::sqrt(excess * (excess + 2))) : std::acosh(x);
}
inline float acosh(float x) { return static_cast<float>(acosh(double{x})); }

#endif

}  // namespace tenspan::detail::c_library
