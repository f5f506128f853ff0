// expect: astype
#include "tenspan/ops/join.hpp"

namespace ts = tenspan;

auto misuse(ts::Tensor<float> a, ts::Tensor<double> b) { return ts::concatenate({a, b}); }
