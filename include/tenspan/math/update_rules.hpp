#pragma once

#include <cstdint>

#include "tenspan/core/type_list.hpp"
#include "tenspan/math/simd.hpp"

namespace tenspan::detail {

inline constexpr int most_states = 3;

/// The rows of a table that a step changes. The gradient and the states are contiguous.
template <class T>
struct RowUpdate {
  using State = compute_t<T>;

  [[nodiscard]] TENSPAN_ANYWHERE std::int64_t row_at(std::int64_t place) const {
    return rows != nullptr ? rows[place] : place;
  }

  T* weights;
  std::int64_t row_stride;
  std::int64_t column_stride;
  const T* gradient;
  /// Distinct rows, or null for the first `count`.
  const std::int64_t* rows;
  std::int64_t count;
  std::int64_t width;
  State* states[most_states];
};

}  // namespace tenspan::detail

#define TENSPAN_LOOPS "tenspan/math/update_rules.inl"
#include "tenspan/math/each_target.inl"
