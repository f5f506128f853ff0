#pragma once

// The backward functions of the library's own operators. Each is a typed op's rule.

#include <algorithm>
#include <array>
#include <string_view>

#include "../standard.hpp"

namespace tenspan::detail {

/// A kernel's `backward`. A recorded call takes the rule from it, and so saves only what that reads.
struct StandardBackward {
  /// Adds the rules that serve every type and space. The layers' come with their kernels.
  void add_shared_rules(std::string_view name, const OperatorKernel& kernel);

  [[nodiscard]] bool empty() const { return std::ranges::count(rules, nullptr) == type_count; }

  void operator()(OperatorContext& context) const;

  std::array<RuleMaker, type_count> rules{};
};

}  // namespace tenspan::detail
