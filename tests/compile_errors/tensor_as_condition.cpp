// expect: as in sum(a).item() > 3
#include "tenspan/ops/operators.hpp"
#include "tenspan/ops/reduce.hpp"

namespace ts = tenspan;

int misuse(ts::Tensor<float> a) {
  if (ts::sum(a) > 3) return 1;
  return 0;
}
