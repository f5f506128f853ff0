#pragma once

// unit.cpp is built twice, with and without AVX2, and defines the object that the macro UNIT names.

#include <cstddef>
#include <string_view>

#include "tenspan/core/tensor.hpp"

struct Unit {
  std::size_t tensor_size;
  std::size_t tensor_alignment;
  bool has_avx2;
  /// A new tensor of 1, 2 and 3.
  tenspan::Tensor<float> (*make)();
  /// Sums a tensor and drops it.
  float (*consume)(tenspan::Tensor<float> tensor);
  /// Whether views and ops of several kinds give the right results.
  bool (*computes)();
  std::string_view (*instruction_set)();
};

extern const Unit baseline_unit;
extern const Unit avx2_unit;
