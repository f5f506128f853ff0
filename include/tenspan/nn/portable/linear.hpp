#pragma once

// The layers in this folder serve any backend but the CPU's, through its matrix product and `each_index_kernel`.

#include <cstdint>

#include "tenspan/cpu/threads/each.hpp"
#include "tenspan/math/functions.hpp"
#include "tenspan/nn/operands.hpp"
#include "tenspan/ops/create.hpp"
#include "tenspan/ops/matmul.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// A copy of a bias, or zeros if that is empty.
template <class T, class S>
Tensor<T, Dense<S>> bias_or_zeros(const char* op, const TensorSpan<const T, S>& bias, std::int64_t count, int device) {
  return bias.empty() ? zeros<T, S>({count}, on_device(device)) : cloned(op, bias);
}

template <class T>
struct FinishRows {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t index) const {
    T& element = data[index / columns * row_stride + index % columns * column_stride];
    element = activated(activation, element + bias[index % columns]);
  }

  T* data;
  std::int64_t columns;
  std::int64_t row_stride;
  std::int64_t column_stride;
  const T* bias;
  ActivationSetting activation;
};

template <class T, class S>
class PortableLinear {
 public:
  PortableLinear(const char* op, const TensorSpan<const T, S>& weight, const TensorSpan<const T, S>& bias)
      : weight_(cloned(op, weight).transpose()),
        bias_(bias_or_zeros(op, bias, weight.extent(0), weight.device())),
        has_bias_(!bias.empty()) {}

  void run(const char* op, const TensorSpan<const T, S>& input, const TensorSpan<T, S>& output,
           const ActivationSetting& activation) const {
    multiply_matrices(op, input, weight_, into(output));
    if (!has_bias_ && activation.kind == ActivationKind::none) return;
    each_index_kernel(
        typename S::backend{}, output.device(), output.size(),
        FinishRows<T>{output.data(), output.extent(1), output.stride(0), output.stride(1), bias_.data(), activation});
  }

 private:
  Tensor<T, Dense<S>> weight_;
  Tensor<T, Dense<S>> bias_;
  bool has_bias_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
