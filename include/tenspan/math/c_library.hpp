#pragma once

// The functions of <cmath> and <complex>, where a platform's need mending.

#include <cmath>
#include <complex>

#include "tenspan/core/config.hpp"

#if TENSPAN_MINGW_GCC
// MinGW puts x87 instructions in front of these functions of Windows's. They know only 66 bits of pi, so they lose
// digits near its multiples, and all of them for a large angle. NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" double (*__imp_sin)(double);
extern "C" double (*__imp_cos)(double);
extern "C" double (*__imp_tan)(double);
// NOLINTEND(bugprone-reserved-identifier)
#endif

namespace tenspan::detail::c_library {

// A qualified name is sought there only if it is not found here.
using namespace std;  // NOLINT(google-build-using-namespace)

#if TENSPAN_MINGW_GCC
#define TENSPAN_FROM_WINDOWS(function)                                                       \
  inline double function(double angle) { return __imp_##function(angle); }                   \
  inline float function(float angle) { return static_cast<float>(__imp_##function(angle)); } \
  template <class T>                                                                         \
  std::complex<T> function(const std::complex<T>& angle) {                                   \
    return std::function(angle);                                                             \
  }
TENSPAN_FROM_WINDOWS(sin)
TENSPAN_FROM_WINDOWS(cos)
TENSPAN_FROM_WINDOWS(tan)
#undef TENSPAN_FROM_WINDOWS
#endif

}  // namespace tenspan::detail::c_library
