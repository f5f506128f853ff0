#pragma once

#include <string>
#include <utility>

#include "tenspan/autodiff/graph/node.hpp"

namespace tenspan::detail::autodiff {

/// The node of a call that has no gradient. That does no harm until a backward pass reaches it.
class Refusal final : public Node {
 public:
  explicit Refusal(std::string reason) : reason_(std::move(reason)) {}

  void run(Step& /*step*/) const override { fail<TypeError>("backward: {}", reason_); }

 private:
  std::string reason_;
};

}  // namespace tenspan::detail::autodiff
