#pragma once

// A loss's second output is already the gradient of its first, for its first input.

#include "tenspan/autodiff/rules/call.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

struct LogisticLossRule {
  static constexpr Reads reads(std::size_t input) { return input == 0 ? output_bit(1) : all_inputs; }

  void operator()(const auto& call) const {
    carry_back(call, [&] { return call.output(1); });
  }

  static void carry_back(const auto& call, const auto& slopes) {
    if (call.wants(0)) call.give(0, call.gradient() * slopes());
    if (call.wants(1)) call.give(1, where(call.input(1) < 0, 0, -call.gradient() * call.input(0)));
  }
};

struct CrossEntropyRule {
  static constexpr Reads reads(std::size_t input) { return input == 0 ? output_bit(1) : input_bit(0); }

  void operator()(const auto& call) const {
    carry_back(call, [&] { return call.output(1); });
  }

  static void carry_back(const auto& call, const auto& slopes) {
    const auto gradient = call.gradient().unsqueeze(-1);
    if (call.wants(0)) call.give(0, gradient * slopes());
    if (call.wants(1)) call.give(1, -gradient * log_softmax(call.input(0), -1));
  }
};

struct SquaredDistanceRule : Reading<output_bit(1)> {
  void operator()(const auto& call) const {
    carry_back(call, [&] { return call.output(1); });
  }

  static void carry_back(const auto& call, const auto& slopes) {
    auto term = call.gradient().unsqueeze(-1) * slopes();
    if (call.wants(1)) call.give(1, -term);
    if (call.wants(0)) call.give(0, std::move(term));
  }
};

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD
