#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "recording.hpp"

namespace tenspan::detail::runner {

/// One for the host, and one for the session's device.
template <class T>
struct ByLocation {
  T& operator[](Location location) { return items[location == on_host ? 0 : 1]; }
  const T& operator[](Location location) const { return items[location == on_host ? 0 : 1]; }

  std::array<T, 2> items = {};
};

/// Where a recording's buffers lie in a block for each location.
struct BufferLayout {
  std::vector<std::size_t> offsets;
  ByLocation<std::size_t> block_bytes;
};

/// Buffers that are never needed at once share their bytes. One lasts to the end of each stage that reads or gives a
/// value in it, so that any stage can be traced again.
BufferLayout lay_out_buffers(const Recording& recording);

}  // namespace tenspan::detail::runner
