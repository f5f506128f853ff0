#pragma once

#include <cstdint>

namespace tenspan::detail {

/// One of a row's numbers of 4 or 8 bits, whose bytes lie `stride` apart. A byte's low half comes first.
inline std::uint8_t level_at(const std::uint8_t* row, std::int64_t stride, std::int64_t bits, std::int64_t index) {
  if (bits == 8) return row[index * stride];
  return static_cast<std::uint8_t>((row[index / 2 * stride] >> (index % 2 * 4)) & 15);
}

/// Sets one in a contiguous row that started as zeros.
inline void set_level(std::uint8_t* row, std::int64_t bits, std::int64_t index, int level) {
  row[index * bits / 8] |= static_cast<std::uint8_t>(level << (index * bits % 8));
}

}  // namespace tenspan::detail
