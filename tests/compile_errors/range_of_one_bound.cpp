// expect: write range(0, n)
#include "tenspan/core/tensor.hpp"

namespace ts = tenspan;

auto misuse(ts::Tensor<float> a) { return a.slice(ts::range(1)); }
