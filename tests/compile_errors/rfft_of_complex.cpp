// expect: this transform is for real signals
#include "tenspan/fft/transform.hpp"

namespace ts = tenspan;

auto misuse(ts::Tensor<std::complex<float>> a) { return ts::fft::rfft(a); }
