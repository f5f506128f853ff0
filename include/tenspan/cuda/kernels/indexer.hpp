#pragma once

// From a thread's number to its operands' offsets, in 32 bits wherever those suffice.

#include <bit>
#include <cstdint>
#include <cstdlib>

#include "tenspan/core/loop_plan.hpp"
#include "tenspan/cuda/kernels/pack.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::gpu {

/// The first 64 bits after the point of a quotient that is less than 1, whose divisor has its top bit clear.
inline std::uint64_t binary_fraction(std::uint64_t dividend, std::uint64_t divisor) {
  const int room = std::countl_zero(divisor);
  std::uint64_t fraction = 0;
  for (int found = 0; found < 64; found += room) {
    const int more = std::min(room, 64 - found);
    dividend <<= more;
    fraction = fraction << more | dividend / divisor;
    dividend %= divisor;
  }
  return fraction;
}

/// Divides by multiplying (Granlund and Montgomery, 1994), since a device has no instruction that divides. It is exact
/// for numbers whose top bit is clear.
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(std::int64_t value)
      : value_(static_cast<std::uint64_t>(value)), shift_(static_cast<int>(std::bit_width(value_ - 1))) {
    fraction_ = binary_fraction((std::uint64_t{1} << shift_) - value_, value_);
  }

  [[nodiscard]] __device__ std::uint64_t value() const { return value_; }

  [[nodiscard]] __device__ std::uint32_t divide(std::uint32_t number) const {
    return (__umulhi(number, static_cast<std::uint32_t>(fraction_ >> 32) + 1) + number) >> shift_;
  }
  [[nodiscard]] __device__ std::uint64_t divide(std::uint64_t number) const {
    return (__umul64hi(number, fraction_ + 1) + number) >> shift_;
  }

 private:
  std::uint64_t value_ = 1;
  std::uint64_t fraction_ = 0;
  int shift_ = 0;
};

/// One number for each operand.
template <int Operands>
using Offsets = Several<std::int64_t, Operands>;

/// The strides of a plan's first operands along an axis.
template <int Operands>
Offsets<Operands> strides_of(const LoopAxis& axis) {
  Offsets<Operands> strides{};
  for (int operand = 0; operand < Operands && operand < max_operands; ++operand)
    strides[operand] = axis.strides[operand];
  return strides;
}

/// A loop as a kernel walks it. Offsets count from where the loop starts, so the caller adds the plan's own.
template <int Operands>
class Indexer {
 public:
  Indexer() = default;
  explicit Indexer(const LoopPlan& plan, int first_axis = 0) {
    for (int axis = first_axis; axis < plan.rank; ++axis) {
      add_outer(plan.axes[axis].extent, strides_of<Operands>(plan.axes[axis]));
    }
  }

  void add_outer(std::int64_t extent, const Offsets<Operands>& strides) {
    size_ *= extent;
    if (extent <= 1) return;
    axes_[rank_++] = {Divisor(extent), strides};
    for (int operand = 0; operand < Operands; ++operand) {
      reach_[operand] += (extent - 1) * std::abs(strides[operand]);
      narrow_ = narrow_ && reach_[operand] <= INT32_MAX && size_ <= INT32_MAX;
    }
    is_short_line_ = narrow_ && rank_ == 1;
  }

  /// The number of iterations.
  [[nodiscard]] __host__ __device__ std::int64_t size() const { return size_; }

  [[nodiscard]] __device__ __forceinline__ Offsets<Operands> locate(std::int64_t iteration) const {
    if (is_short_line_) return locate_on_line<std::int32_t>(static_cast<int>(iteration));
    return narrow_ ? locate_in<std::int32_t>(iteration) : locate_in<std::int64_t>(iteration);
  }

  /// The same for a loop of one axis, whose strides fit in `Stride`.
  template <class Stride = std::int64_t>
  [[nodiscard]] __device__ __forceinline__ Offsets<Operands> locate_on_line(int iteration) const {
    Offsets<Operands> offsets;
    TENSPAN_DEVICE_UNROLL
    for (int operand = 0; operand < Operands; ++operand)
      offsets[operand] = std::int64_t{iteration} * static_cast<Stride>(axes_[0].strides[operand]);
    return offsets;
  }

 private:
  struct Step {
    Divisor extent;
    Offsets<Operands> strides{};
  };

  template <class Index>
  __device__ __forceinline__ Offsets<Operands> locate_in(std::int64_t iteration) const {
    using Unsigned = unsigned_t<sizeof(Index)>;
    Several<Index, Operands> sums{};
    const auto advance = [&](const Step& axis, Unsigned steps) {
      TENSPAN_DEVICE_UNROLL
      for (int operand = 0; operand < Operands; ++operand) {
        sums[operand] += static_cast<Index>(steps) * static_cast<Index>(axis.strides[operand]);
      }
    };
    auto rest = static_cast<Unsigned>(iteration);
    int axis = 0;
    TENSPAN_DEVICE_NO_UNROLL
    for (; axis + 1 < rank_; ++axis) {
      const Unsigned outer = axes_[axis].extent.divide(rest);
      advance(axes_[axis], rest - outer * static_cast<Unsigned>(axes_[axis].extent.value()));
      rest = outer;
    }
    advance(axes_[axis], rest);
    Offsets<Operands> offsets;
    TENSPAN_DEVICE_UNROLL
    for (int operand = 0; operand < Operands; ++operand) offsets[operand] = sums[operand];
    return offsets;
  }

  // A sweep may cut two of a plan's axes into tiles.
  Step axes_[max_rank + 2];
  Offsets<Operands> reach_{};
  std::int64_t size_ = 1;
  int rank_ = 0;
  bool narrow_ = true;
  bool is_short_line_ = true;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD::gpu
