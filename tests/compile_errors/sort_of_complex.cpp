// expect: complex numbers have no order
#include "tenspan/ops/sort.hpp"

namespace ts = tenspan;

auto misuse(ts::Tensor<std::complex<float>> a) { return ts::sort(a); }
