// expect: convert one with astype
#include "tenspan/ops/logic.hpp"

namespace ts = tenspan;

auto misuse(ts::Tensor<bool> mask, ts::Tensor<float> a, ts::Tensor<int> b) { return ts::where(mask, a, b); }
