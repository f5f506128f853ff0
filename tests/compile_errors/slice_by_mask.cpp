// expect: use extract(mask, a)
#include "tenspan/ops/operators.hpp"
#include "tenspan/ops/reduce.hpp"

namespace ts = tenspan;

auto misuse(ts::Tensor<float> a) { return a.slice(a > 0); }
