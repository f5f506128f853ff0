// expect: indices must be integers
#include "tenspan/ops/index.hpp"

namespace ts = tenspan;

auto misuse(ts::Tensor<float> a, ts::Tensor<float> indices) { return ts::take(a, indices, 0); }
