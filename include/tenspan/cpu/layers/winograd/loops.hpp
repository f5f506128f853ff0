#pragma once

#include <array>
#include <cstdint>

#include "tenspan/cpu/layers/winograd/margin.hpp"
#include "tenspan/cpu/layers/winograd/plan.hpp"

namespace tenspan::detail {

template <class T>
struct WinogradLoops {
  static constexpr Builds builds = hot_loops<T>;
  void (*transform_inputs)(const WinogradPlan<T>& plan, const T* staged, WinogradTiles tiles, T* values);
  void (*transform_products)(const WinogradPlan<T>& plan, const T* products, WinogradTiles tiles, const T* bias,
                             std::int64_t width, T* results);
  void (*find_margins)(const WinogradInputs<T>& tile, std::int64_t channels, T* margins);
  bool (*suffice)(const T* margins, std::int64_t count);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/layers/winograd/all.inl"
#include "tenspan/math/each_target.inl"
