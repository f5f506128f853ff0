#pragma once

#include "tenspan/autodiff/rules/layers/activation.hpp"
#include "tenspan/autodiff/rules/products.hpp"
#include "tenspan/nn/linear.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

/// The base of a rule whose inputs are an input, a weight and perhaps a bias.
struct WeightedLayer {
  [[nodiscard]] Reads reads(std::size_t input) const { return Bilinear::reads(input) | activation.reads(); }

  FinalActivation activation;
};

struct LinearRule : WeightedLayer {
  void operator()(const auto& call) const {
    const auto gradient = as_rows(
        activation.gradient(call, [&] { return nn::linear(call.input(0), call.input(1), call.optional_input(2)); }));
    if (call.wants(2)) call.give(2, sum(gradient, {0}));
    if (call.wants(1)) call.give(1, product_like(call.node().input(1), gradient.transpose(), as_rows(call.input(0))));
    if (call.wants(0)) call.give(0, matmul(gradient, call.input(1)).view(call.shape(0)));
  }
};

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD
