// expect: an FFT on CUDA needs nvcc
#include "tenspan/cuda.hpp"
#include "tenspan/fft/transform.hpp"

namespace ts = tenspan;

auto misuse(ts::Tensor<std::complex<float>, ts::Dense<ts::Cuda>> a) { return ts::fft::irfft(a); }
