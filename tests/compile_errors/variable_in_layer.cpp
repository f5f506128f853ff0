// expect: a layer object has no gradient
#include "tenspan/autodiff.hpp"

namespace ts = tenspan;

auto misuse(const ts::nn::Linear<float>& layer, const ts::Variable<float>& input) { return layer(input); }
