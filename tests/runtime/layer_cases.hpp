// The worked examples for the layers.
#pragma once

#include "cases.hpp"

namespace tenspan_test {

inline Array signal(Values values) { return {{1, 1, std::ssize(values)}, values}; }

inline std::vector<Case> layer_cases() {
  const Array rising = signal({1, 2, 3, 4});
  const Array pair{{1, 2}, {0, 4}};
  const Array twos = line({2, 2});
  const Array ones = line({1, 1});
  const Array signs{{1, 2}, {-1, 3}};
  return {{"Linear", {matrix, other_matrix, line({-8, 1})}, {{"activation", "relu"}}, {{{2, 2}, {0, 9, 0, 11}}}},
          {"Conv",
           {rising, signal({1, 10}), line({1})},
           {{"padding", 1}, {"padding_end", 0}, {"stride", 2}},
           {signal({11, 33})}},
          {"ConvTranspose",
           {signal({1, 2}), signal({1, 10})},
           {{"stride", 3}, {"output_padding", 1}},
           {signal({1, 10, 0, 2, 20, 0})}},
          {"MaxPool", {rising}, {{"kernel", 3}, {"ceil_mode", 1}}, {signal({3, 4})}},
          {"AveragePool", {rising}, {{"kernel", 2}, {"padding", 1}, {"count_padding", 0}}, {signal({1, 2.5, 4})}},
          {"GlobalMaxPool", {rising}, {}, {signal({4})}},
          {"GlobalAveragePool", {rising}, {}, {signal({2.5})}},
          {"Resize", {signal({1, 3})}, {{"size", 3}, {"alignment", "corners"}}, {signal({1, 2, 3})}},
          {"LayerNormalization", {pair, twos, ones}, {{"epsilon", 0}}, {signs}},
          {"RMSNormalization", {pair, twos}, {{"epsilon", 8}}, {{{1, 2}, {0, 2}}}},
          {"GroupNormalization", {pair, twos, ones}, {{"groups", 1}, {"epsilon", 0}}, {signs}},
          {"InstanceNormalization", {signal({0, 4})}, {{"epsilon", 0}}, {signal({-1, 1})}},
          {"BatchNormalization", {pair, twos, line({4, 4}), twos, ones}, {{"epsilon", 0}}, {signs}},
          {"BatchNormalizationTraining", {signal({0, 4}), line({2}), line({1})}, {{"epsilon", 0}}, {signal({-1, 3})}},
          {"Activate", {line({-4, 2})}, {{"activation", "leaky_relu"}, {"alpha", 0.5}}, {line({-2, 2})}},
          {"PRelu", {line({-4, 2}), twos}, {}, {line({-8, 2})}},
          {"Attention",
           {matrix, matrix, matrix, mask(line({1, 1}))},
           {{"causal", 1}, {"scale", 0}},
           {like_matrix({3, 0, 2, 2, 2.5, 1})}}};
}

inline std::vector<Case> sequence_cases() {
  const Array none = line({});
  const auto steps = [](Value first, Value second) { return Array{{2, 1, 1}, {first, second}}; };
  const auto gates = [](int64_t count) { return Array{{1, count, 1}, Values(static_cast<std::size_t>(count))}; };
  const Operand lengths{line({1, 2}), DType::int64};
  // With no weights every gate is a half, and every proposal zero.
  return {{"LSTM",
           {steps(1, 1), none, signal({4}), {none, DType::int64}, gates(4), gates(4)},
           {},
           {steps(std::tanh(2.0L) / 2, std::tanh(1.0L) / 2), signal({std::tanh(1.0L) / 2}), signal({1})}},
          {"GRU",
           {steps(1, 1), signal({8}), {line({1}), DType::int64}, gates(3), gates(3)},
           {},
           {steps(4, 0), signal({4})}},
          {"RNN",
           {steps(1, 3), none, {none, DType::int64}, signal({1}), signal({2})},
           {{"relu", 1}, {"reverse", 1}},
           {steps(7, 3), signal({7})}},
          {"PackSequences", {Array{{2, 2}, {1, 2, 9, 3}}, lengths}, {}, {line({2, 1, 3})}},
          {"UnpackSequences", {line({2, 1, 3}), lengths}, {{"batch_first", 1}}, {{{2, 2}, {1, 0, 2, 3}}}}};
}

}  // namespace tenspan_test
