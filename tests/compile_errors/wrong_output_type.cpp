// expect: the output's element type is not the result's
#include "tenspan/ops/reduce.hpp"

namespace ts = tenspan;

void misuse(ts::Tensor<int> a, ts::Tensor<int> total) { ts::sum(a, {0}, ts::into(total)); }
