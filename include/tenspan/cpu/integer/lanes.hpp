#pragma once

// The few instructions from which the loops on bytes are built.

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tenspan/cpu/table/table.hpp"

#define TENSPAN_HOT_LOOPS "tenspan/cpu/integer/lanes.inl"
#include "tenspan/math/each_target.inl"
