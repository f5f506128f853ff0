// expect: deleted
#include "tenspan/core/tensor.hpp"

namespace ts = tenspan;

void misuse(ts::Tensor<float> a, ts::Tensor<float> b) { a.slice(0) = b; }
