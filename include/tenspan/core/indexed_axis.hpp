#pragma once

#include <cstdint>

#include "tenspan/core/config.hpp"

namespace tenspan::detail {

/// The axis that a tensor of indices selects along.
struct IndexedAxis {
  std::int64_t axis;
  std::int64_t extent;
  std::int64_t stride;

  /// The offset of an index that is in range; a negative one counts from the end.
  template <class Index>
  [[nodiscard]] TENSPAN_HOST_DEVICE std::int64_t offset(Index index) const {
    const auto position = static_cast<std::int64_t>(index);
    return (position < 0 ? position + extent : position) * stride;
  }
};

}  // namespace tenspan::detail
