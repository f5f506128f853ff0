// The worked examples for quantisation. No number is negative where a type may be unsigned.
#pragma once

#include "cases.hpp"

namespace tenspan_test {

inline std::vector<Case> quantised_cases() {
  const auto real = [](Array array) { return Operand(std::move(array), DType::float32); };
  const auto int8 = [](Array array) { return Operand(std::move(array), DType::int8); };
  const auto image = [](Values values) { return Array{{1, 1, std::ssize(values)}, values}; };
  const Operand half = real(scalar(0.5)), two = real(scalar(2)), none = real(line({}));
  const Array one = scalar(1);
  Values backwards;
  for (int entry = 0; entry < 256; ++entry) backwards.emplace_back(127 - entry % 128);
  return {
      {"Quantize", {line({1, 3, 5, -3, 400}), scalar(2), int8(scalar(3))}, {}, {line({3, 5, 5, 1, 127})}},
      {"Quantize",
       {matrix, Array{{2, 2}, {1, 2, 0.5, 1}}, int8({{2, 2}, {0, 1, -1, 0}})},
       {{"axis", 1}, {"block", 2}},
       {like_matrix({3, 0, 2, 1, 9, 0})}},
      {"QuantizeDynamic", {line({-10, 500, 7})}, {}, {line({0, 255, 9}), scalar(2), scalar(5)}},
      {"Dequantize", {matrix, real(line({2, 0.5})), line({1, 3})}, {}, {like_matrix({4, -2, 2, -1, 1, -1.5})}},
      {"QuantizedLinear",
       {matrix, half, one, none, none, int8(other_matrix), two, none, real(line({-1, 1}))},
       {{"activation", "relu"}},
       {{{2, 2}, {3, 3, 0, 5}}}},
      {"QuantizedConv",
       {image({1, 2, 3, 4}), half, one, two, int8(scalar(-3)), int8(image({1, 10})), real(scalar(4))},
       {{"padding", 1}, {"padding_end", 0}, {"stride", 2}},
       {image({-3, 18})}},
      {"QuantizedMatMul", {matrix, none, one, none, none, int8(tall), none, int8(one)}, {}, {{{2, 2}, {3, -3, -6, 4}}}},
      {"QuantizedAdd",
       {matrix, two, one, line({8, 4, 12}), half, scalar(0), two, one},
       {},
       {like_matrix({5, 1, 5, 3, 6, 3})}},
      {"QuantizedMul",
       {matrix, two, scalar(0), line({3, 2, 5}), half, one, half, one},
       {},
       {like_matrix({13, 1, 17, 5, 11, 1})}},
      {"LookUp", {int8(line({0, 5, -1})), line(backwards)}, {}, {line({127, 122, 0})}},
      {"QuantizedMaxPool", {image({1, 3, 2, 4})}, {{"kernel", 3}, {"ceil_mode", 1}}, {image({3, 4})}}};
}

}  // namespace tenspan_test
