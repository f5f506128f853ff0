#pragma once

#include "cases.hpp"

namespace tenspan_test {

inline std::vector<Case> block_weight_cases() {
  // Two outputs have one block each, of which three inputs count.
  const auto levels = [](std::int64_t bytes, const Values& first, const Values& second) {
    Array array{{2, 1, bytes}, Values(2 * bytes, 0)};
    std::ranges::copy(first, array.values.begin());
    std::ranges::copy(second, array.values.begin() + bytes);
    return Operand(array, DType::uint8);
  };
  const Array scales{{2, 1}, {2, 1}};
  return {{"BlockLinear",
           {matrix, scales, levels(8, {0x79, 0x0a}, {0x88, 0x0b})},
           {{"inputs", 3}},
           {{{2, 2}, {14, 6, -8, 0}}}},
          {"BlockLinear",
           {matrix, scales, levels(16, {6, 4, 7}, {1, 1, 4}), {{{2, 1}, {5, 1}}, DType::uint8}, line({1, 2})},
           {{"inputs", 3}, {"bits", 8}, {"activation", "relu"}},
           {{{2, 2}, {15, 8, 0, 2}}}},
          {"BlockLinear",
           {{{{1, 3}, {127, 2.25, -1}}}, scales, levels(8, {0x21, 0x03}, {0x40, 0x01}), {{{2, 1}, {1, 0}}}},
           {{"inputs", 3}, {"quantize_input", 1}},
           {{{1, 2}, {0, 7}}}}};
}

}  // namespace tenspan_test
