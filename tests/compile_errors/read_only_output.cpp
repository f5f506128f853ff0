// expect: this tensor is read-only
#include "tenspan/ops/copy.hpp"

namespace ts = tenspan;

void misuse(ts::Tensor<float> a, ts::Tensor<float> b) { ts::copy(a, ts::into(b.broadcast_to({3}))); }
