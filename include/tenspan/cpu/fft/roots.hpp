#pragma once

#include <bit>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <vector>

namespace tenspan::detail {

/// The powers of exp(-2 pi i / order), each to about an ulp, from two tables of about the order's square root.
class RootsOfUnity {
 public:
  explicit RootsOfUnity(std::int64_t order)
      : order_(order),
        shift_(order <= 64 ? 0 : static_cast<int>(std::bit_width(static_cast<std::uint64_t>(order))) / 2 - 1) {
    for (std::int64_t power = 0; power <= order / 2; power += std::int64_t{1} << shift_)
      coarse_.push_back(exactly(power));
    for (std::int64_t power = 0; power >> shift_ == 0; ++power) {
      const double half_angle = std::numbers::pi * static_cast<double>(power) / static_cast<double>(order);
      fine_less_one_.emplace_back(-2 * std::sin(half_angle) * std::sin(half_angle), -std::sin(2 * half_angle));
    }
  }

  /// The power is from 0 to below the order.
  [[nodiscard]] std::complex<double> operator()(std::int64_t power) const {
    const bool is_mirrored = 2 * power > order_;
    const auto index = static_cast<std::size_t>(is_mirrored ? order_ - power : power);
    const std::complex<double> base = coarse_[index >> shift_];
    const std::complex<double> turn = fine_less_one_[index & (fine_less_one_.size() - 1)];
    const double imaginary = base.imag() + (base.real() * turn.imag() + base.imag() * turn.real());
    return {base.real() + (base.real() * turn.real() - base.imag() * turn.imag()),
            is_mirrored ? -imaginary : imaginary};
  }

 private:
  /// From the nearest quarter turn, so that the angle is small and its rounding too.
  [[nodiscard]] std::complex<double> exactly(std::int64_t power) const {
    const std::int64_t quarters = (8 * power + order_) / (2 * order_);
    const double angle =
        std::numbers::pi / 2 * static_cast<double>(4 * power - quarters * order_) / static_cast<double>(order_);
    const double cosine = std::cos(angle);
    const double sine = std::sin(angle);
    if (quarters == 0) return {cosine, -sine};
    return quarters == 1 ? std::complex(-sine, -cosine) : std::complex(-cosine, sine);
  }

  std::int64_t order_;
  int shift_;
  std::vector<std::complex<double>> coarse_;
  std::vector<std::complex<double>> fine_less_one_;
};

/// Room for so many complex values, all zero, that starts a cache line.
template <class T>
class TwiddleTable {
 public:
  explicit TwiddleTable(std::int64_t count) : lines_((2 * static_cast<std::size_t>(count) * sizeof(T) + 63) / 64) {}

  void set(std::int64_t index, std::complex<double> value) {
    data()[2 * index] = static_cast<T>(value.real());
    data()[2 * index + 1] = static_cast<T>(value.imag());
  }

  [[nodiscard]] T* data() { return reinterpret_cast<T*>(lines_.data()); }
  [[nodiscard]] const T* data() const { return reinterpret_cast<const T*>(lines_.data()); }
  [[nodiscard]] std::int64_t bytes() const { return 64 * std::ssize(lines_); }

 private:
  struct alignas(64) CacheLine {
    T values[64 / sizeof(T)];
  };

  std::vector<CacheLine> lines_;
};

}  // namespace tenspan::detail
