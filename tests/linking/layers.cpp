#include "tenspan/nn/linear.hpp"

tenspan::Tensor<double> project(const tenspan::Tensor<double>& input, const tenspan::Tensor<double>& weight) {
  return tenspan::nn::linear(input, weight);
}
