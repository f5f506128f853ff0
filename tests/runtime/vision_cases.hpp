// The worked examples for images and boxes.
#pragma once

#include "cases.hpp"

namespace tenspan_test {

inline std::vector<Case> vision_cases() {
  const Array square{{1, 1, 2, 2}, {1, 3, 5, 7}};
  const Array box{{1, 4}, {0, 0, 2, 2}};
  return {
      {"PrepareImage",
       {Array{{1, 2, 2}, {2, 10, 6, 30}}},
       {{"size", 1}, {"mean", std::vector{1.0, 2.0}}, {"deviation", std::vector{2.0}}, {"scale", 0.5}},
       {{{2, 1, 1}, {0.5, 4}}}},
      {"GridSample", {square, Array{{1, 3, 2}, {0, 0, 0.5, -0.5, 1, 0.5}}}, {}, {{{1, 1, 3}, {4, 3, 3.5}}}},
      {"AffineGrid", {Array{{1, 2, 3}, {2, 0, 1, 1, 4, 0}}}, {{"size", {1, 2}}}, {{{1, 1, 2, 2}, {0, -0.5, 2, 0.5}}}},
      {"RoiAlign", {square, box, indices(line({0}))}, {{"size", {1, 2}}}, {{{1, 1, 1, 2}, {3, 5}}}},
      {"RoiPool", {square, box}, {{"size", {1, 2}}, {"scale", 0.5}}, {{{1, 1, 1, 2}, {5, 7}}}},
      {"NonMaxSuppression",
       {Array{{3, 4}, {0, 0, 4, 4, 0, 1, 4, 4, 3, 3, 6, 6}}, line({2, 3, 1})},
       {},
       {line({1, 2})}}};
}

}  // namespace tenspan_test
