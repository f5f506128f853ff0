#pragma once

// Elementwise steps that follow one another are made by one call, where their operands lie alike.

#include <string_view>
#include <vector>

#include "../lowering.hpp"

namespace tenspan::detail::runner {

class Chain {
 public:
  Chain(const Lowering& node, Value first);

  /// Adds an operator that `Chain` has as a step. Its operand may have any shape that broadcasts.
  Chain& then(std::string_view step, const Value& operand = {});
  /// The same where the operand stands on the left.
  Chain& then_from(std::string_view step, const Value& operand);
  /// Takes over the elementwise nodes that follow.
  Chain& then_followers(Lowering& node);

  Value result();

 private:
  struct Step {
    std::string_view name;
    Value operand;
    bool is_turned;
  };

  static constexpr std::size_t most_steps = 16;

  Chain& add(const Step& step);
  bool take_over(const Lowering& node, const Node& next);
  [[nodiscard]] Axes order() const;
  [[nodiscard]] bool can_join(const Value& operand) const;
  void run_alone(const Step& step);
  void run_pending();

  bool fuses_;
  /// What the pending steps start from. They keep its shape.
  Value value_;
  std::vector<Step> pending_;
};

}  // namespace tenspan::detail::runner
