// expect: a tensor holds bool
#include "tenspan/core/tensor.hpp"

namespace ts = tenspan;

ts::Tensor<long double> misuse;
