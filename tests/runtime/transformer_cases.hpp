// The worked examples for the operators of transformers.
#pragma once

#include "cases.hpp"

namespace tenspan_test {

inline std::vector<Case> transformer_cases() {
  const Array row = line({1, 2, 3, 4, 5});
  const Array blank{{1, 2}, {0, 0}};
  return {{"Rotary", {row, line({0, 1}), line({1, 0})}, {}, {line({-3, 2, 1, 4, 5})}},
          {"Rotary", {row, line({0, 1}), line({1, 0})}, {{"interleaved", 1}}, {line({-2, 1, 3, 4, 5})}},
          {"Rotary", {row, line({2, 3}), line({1, 4})}, {{"width", 2}}, {line({0, 10, 3, 4, 5})}},
          {"Attention", {blank, tall, tall}, {{"causal", 1}, {"past", 1}}, {{{1, 2}, {0.5, 1}}}}};
}

}  // namespace tenspan_test
