// expect: write a(i, j) for an element
#include "tenspan/core/tensor.hpp"

namespace ts = tenspan;

float misuse(ts::Tensor<float> a) { return a[0][1]; }
