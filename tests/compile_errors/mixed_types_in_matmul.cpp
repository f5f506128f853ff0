// expect: convert one with astype
#include "tenspan/ops/matmul.hpp"

namespace ts = tenspan;

auto misuse(ts::Tensor<float> a, ts::Tensor<double> b) { return ts::matmul(a, b); }
