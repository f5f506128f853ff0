// Every header that programs include, among the macros of <windows.h>.

#if defined(_WIN32)
#include <windows.h>
#else
#define near
#define far
#endif

// Microsoft's library is written to bear these. MinGW's takes them away once, and so is given that chance first.
#include <cstddef>

// NOLINTBEGIN
#if !defined(max)
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#endif
#if !defined(small)
#define small char
#endif
// NOLINTEND

#include "public_headers.hpp"

#if !defined(min) || !defined(max) || !defined(near) || !defined(far) || !defined(small)
#error "a macro was not given back"
#endif

float largest(const tenspan::Tensor<float>& values) { return max((tenspan::max)(values).item(), 0.0F); }
