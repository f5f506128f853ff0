// expect: a layer object has no gradient
// errors: 2
#include "tenspan/autodiff.hpp"

namespace ts = tenspan;

auto misuse(const ts::nn::Lstm<float>& layer, const ts::Variable<float>& input) {
  return layer(input, layer.zero_state(1)).outputs;
}

auto misuse(const ts::nn::Gru<float>& layer, const ts::Variable<float>& input) { return layer(input, {}).outputs; }
