// expect: needs floating-point elements: convert with astype
#include "tenspan/ops/transcendental.hpp"

namespace ts = tenspan;

auto misuse(ts::Tensor<int> a) { return ts::exp(a); }
