// expect: convert one with astype
#include "tenspan/ops/operators.hpp"

namespace ts = tenspan;

auto misuse(ts::Tensor<float> a, ts::Tensor<double> b) { return a * b + a; }
