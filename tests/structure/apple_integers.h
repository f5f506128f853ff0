// Read first, this gives glibc the 64-bit integers of macOS, which are not the types of sizes there.
#pragma once

// NOLINTBEGIN
#define _BITS_STDINT_INTN_H 1
#define _BITS_STDINT_UINTN_H 1
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long long uint64_t;

#include <stdint.h>

#undef INT64_MIN
#undef INT64_MAX
#undef UINT64_MAX
#define INT64_MIN (-INT64_MAX - 1)
#define INT64_MAX 0x7fffffffffffffffLL
#define UINT64_MAX 0xffffffffffffffffULL
// NOLINTEND
