#include "libraries/tenspan.hpp"

#include <tenspan/fft.hpp>

namespace bench {
namespace {

ts::Tensor<std::complex<float>> complex_view(const Buffer& buffer) {
  return ts::wrap(buffer.data<std::complex<float>>(), {buffer.extent(0), buffer.extent(1)});
}

Trial fft(const Problem& problem) {
  return timed(
      [a = complex_view(problem.inputs[0]), y = complex_view(problem.output)] { ts::fft::fft(a, {}, ts::into(y)); });
}

Trial fft2(const Problem& problem) {
  return timed(
      [a = complex_view(problem.inputs[0]), y = complex_view(problem.output)] { ts::fft::fft2(a, {}, ts::into(y)); });
}

Trial rfft(const Problem& problem) {
  return timed(
      [a = tenspan_view(problem.inputs[0]), y = complex_view(problem.output)] { ts::fft::rfft(a, {}, ts::into(y)); });
}

Trial dct(const Problem& problem) {
  return timed_new(problem, [a = tenspan_view(problem.inputs[0])] { return ts::fft::dct(a); });
}

Trial stft(const Problem& problem) {
  return timed_new(problem, [a = tenspan_view(problem.inputs[0])] { return ts::abs(ts::fft::stft(a).spectrum); });
}

Trial convolve(const Problem& problem) {
  return timed_new(problem, [a = tenspan_view(problem.inputs[0]), b = tenspan_view(problem.inputs[1])] {
    return ts::convolve(a, b);
  });
}

const Forms registration(
    "Tenspan", {{"fft", fft}, {"fft2", fft2}, {"rfft", rfft}, {"dct", dct}, {"stft", stft}, {"convolve", convolve}});

}  // namespace
}  // namespace bench
