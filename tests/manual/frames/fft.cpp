// sample docs/fft.md 1

void signals(ts::Tensor<double> a, ts::Tensor<float> sound) {
  // sample docs/fft.md 2
  // sample docs/fft.md 3
  // sample docs/fft.md 4
}
