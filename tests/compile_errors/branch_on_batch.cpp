// expect: use where(condition, a, b)
#include "tenspan/ops/elementwise.hpp"

namespace ts = tenspan;

auto misuse(ts::Tensor<float> a) {
  return ts::map([](auto x) { return x > 0 ? x : -x; }, a);
}
