#pragma once

#include <cstdint>
#include <utility>

#include "tenspan/core/pool.hpp"
#include "tenspan/cpu/table/table.hpp"

namespace tenspan::detail {

/// The lanes of the widest register, to which drivers pad what their loops read whole.
template <class T>
inline constexpr std::int64_t widest_lanes = host_alignment / sizeof(T);

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/vision/lanes.inl"
#include "tenspan/math/each_target.inl"
