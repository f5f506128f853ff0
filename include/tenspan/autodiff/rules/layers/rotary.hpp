#pragma once

#include <cstddef>
#include <cstdint>

#include "tenspan/autodiff/rules/call.hpp"
#include "tenspan/nn/rotary_options.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

/// The inputs are the rows, the cosines and the sines.
struct RotaryRule {
  static constexpr Reads reads(std::size_t input) { return input == 0 ? input_bit(1) | input_bit(2) : input_bit(0); }

  void operator()(const auto& call) const {
    const RotaryPairs pairs(options, call.shape(1)[-1]);
    const auto gradient = call.gradient();
    const auto give = [&](std::size_t input, const Range& part, const auto& term) {
      const auto target = call.sum_for(input).slice_axis(-1, part);
      add_to(target, summed_to(term, target.shape()));
    };
    if (call.wants(0)) give(0, pairs.unturned(), gradient.slice_axis(-1, pairs.unturned()));
    for (const std::int64_t side : {0, 1}) {
      const Range own = pairs.elements(side), other = pairs.elements(1 - side), angles = pairs.angles(side);
      const auto along = gradient.slice_axis(-1, own);
      const auto across = side == 0 ? -along : along;
      if (call.wants(0)) give(0, own, along * call.input(1).slice_axis(-1, angles));
      if (call.wants(0)) give(0, other, across * call.input(2).slice_axis(-1, angles));
      if (call.wants(1)) give(1, angles, along * call.input(0).slice_axis(-1, own));
      if (call.wants(2)) give(2, angles, across * call.input(0).slice_axis(-1, other));
    }
  }

  nn::RotaryOptions options;
};

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD
