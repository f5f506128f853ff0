// expect: as in sum(a).item()
#include "tenspan/ops/operators.hpp"
#include "tenspan/ops/reduce.hpp"

namespace ts = tenspan;

float misuse(ts::Tensor<float> a) {
  float x = ts::sum(a);
  return x;
}
