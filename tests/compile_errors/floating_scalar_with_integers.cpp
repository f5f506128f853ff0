// expect: a floating-point scalar does not mix with integer elements
#include "tenspan/ops/operators.hpp"

namespace ts = tenspan;

auto misuse(ts::Tensor<int> a) { return 0.5 * a; }
