#pragma once

// What the rules for fused nodes share with those of the operators that they resemble.

#include <cstdint>
#include <vector>

#include "../lowering.hpp"

namespace tenspan::detail::runner {

/// Whether a fused node may do its work in one go: the run is optimised, and has the weights that fusion relied on.
bool premises_hold(const Node& fused, const Lowering& context);

/// A layer norm, or one by the root of the mean square, over the axes from one on.
struct RowNorm {
  /// Whether the registry's operator can apply these weights itself.
  [[nodiscard]] bool takes(const Value& x, const Value& weight, const Value& bias) const;
  /// With no weights, or with some that it takes.
  Value operator()(const Value& x, const Value& weight = {}, const Value& bias = {}) const;

  std::int64_t first_axis;
  double epsilon;
  bool centres;
};

}  // namespace tenspan::detail::runner
