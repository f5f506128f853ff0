// All the worked examples, and which kernels each suits.
#pragma once

#include <algorithm>

#include "block_weight_cases.hpp"
#include "fourier_cases.hpp"
#include "layer_cases.hpp"
#include "linalg_cases.hpp"
#include "quantised_cases.hpp"
#include "solver_cases.hpp"
#include "transformer_cases.hpp"
#include "vision_cases.hpp"

namespace tenspan_test {

inline std::vector<Case> all_cases() {
  std::vector<Case> cases;
  for (const auto group :
       {arithmetic_cases, function_cases, logic_cases, reduction_cases, moving_cases, product_cases, creation_cases,
        optimizer_cases, layer_cases, sequence_cases, system_cases, decomposition_cases, iterative_cases,
        sparse_factor_cases, fourier_cases, block_weight_cases, quantised_cases, transformer_cases, vision_cases}) {
    std::ranges::move(group(), std::back_inserter(cases));
  }
  return cases;
}

inline const std::string& layout_of(const ts::OperatorKernel& kernel, std::size_t input) {
  return kernel.layouts[std::min(input, kernel.layouts.size() - 1)];
}

/// Sparse kernels get the examples whose operands are matrices, two at most.
inline bool fits_layouts(const Case& example, const ts::OperatorKernel& kernel) {
  for (std::size_t input = 0; input < example.inputs.size(); ++input) {
    if (layout_of(kernel, input) != "dense" && example.inputs[input].rank() != 2) return false;
  }
  return true;
}

/// A build with few types can give a result of another, but cannot copy it.
inline bool is_built(DType type) {
  const std::vector<DType> built = kernels_here("Clone")[0].types;
  return std::ranges::find(built, type) != built.end();
}

}  // namespace tenspan_test
