// The discrete Fourier transform as its definition reads.
#pragma once

#include <complex>
#include <numbers>

#include "support/check.hpp"
#include "tenspan/fft/transform.hpp"

namespace tenspan_test {

/// Along the last axis: the first `count` sums over `length` values, where a line that is shorter is half of a
/// Hermitian one. `sign` is that of the exponent.
inline Array plain_fourier(const Array& lines, int64_t length, int64_t count, int sign, Real scale = 1) {
  const int64_t given = lines.shape.back();
  std::vector<std::complex<double>> roots;
  roots.reserve(static_cast<std::size_t>(length));
  for (int64_t power = 0; power < length; ++power)
    roots.emplace_back(std::polar(1.0L, sign * 2 * std::numbers::pi_v<long double> * power / length));
  Integers shape = lines.shape;
  shape.back() = count;
  Values sums;
  for (auto line = lines.values.begin(); line != lines.values.end(); line += given) {
    std::vector<std::complex<double>> values(line, line + given);
    while (std::ssize(values) < length) values.push_back(std::conj(*(values.begin() + (length - std::ssize(values)))));
    for (int64_t frequency = 0; frequency < count; ++frequency) {
      std::complex<double> total = 0;
      for (int64_t index = 0; index < length; ++index)
        total += values.data()[index] * roots.data()[index * frequency % length];
      sums.push_back(Value(total) * scale);
    }
  }
  return {shape, sums};
}

/// The four kinds of transform along the last axis, each with a random input and its expected result.
template <class T>
struct FourierOps {
  using Pair = std::complex<T>;

  explicit FourierOps(int64_t signal_length) : length(signal_length) {}

  void for_each(Random& random, Integers batch,
                const std::function<void(const Op&, const Array&, const Array&, const Accuracy&)>& run) const {
    const auto draw = [&](DType type, int64_t extent) {
      Integers shape = batch;
      shape.push_back(extent);
      return random.array(type, shape);
    };
    const int64_t half = length / 2 + 1;
    const auto size = static_cast<Real>(length);
    const ts::fft::Options options{.length = length};
    const Array pairs = draw(dtype_of<Pair>, length);
    const Array reals = draw(dtype_of<T>, length);
    const Array spectra = draw(dtype_of<Pair>, half);
    run(make_op<Pair, Pair>("fft", [](const auto& out, const auto& a) { return ts::fft::fft(a, {}, out); }), pairs,
        plain_fourier(pairs, length, length, -1), {16, 8 * size});
    run(make_op<Pair, Pair>("ifft", [](const auto& out, const auto& a) { return ts::fft::ifft(a, {}, out); }), pairs,
        plain_fourier(pairs, length, length, 1, 1 / size), {16, 8});
    run(make_op<Pair, T>("rfft", [](const auto& out, const auto& a) { return ts::fft::rfft(a, {}, out); }), reals,
        plain_fourier(reals, length, half, -1), {16, 8 * size});
    run(make_op<T, Pair>("irfft", [=](const auto& out, const auto& a) { return ts::fft::irfft(a, options, out); }),
        spectra, transformed(plain_fourier(spectra, length, length, 1, 1 / size), [](Value sum) { return sum.real(); }),
        {16, 8});
  }

  int64_t length;
};

}  // namespace tenspan_test
