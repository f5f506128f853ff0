#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "tenspan/core/reduction_plan.hpp"
#include "tenspan/cpu/copy/tiles.hpp"
#include "tenspan/math/functions.hpp"
#include "tenspan/math/reducers.hpp"

namespace tenspan::detail {

template <class T>
struct QuantileLoop {
  static constexpr Builds builds = plain_loops<T>;
  void (*run)(double fraction, const ReductionPlan& plan, mean_t<T>* target, const T* source);
};

inline namespace TENSPAN_BUILD {

/// Finds order statistics of a view with no copy of it. Each pass counts one more digit of the keys, until the
/// candidates are few enough to select among on the stack.
template <class T>
class Selector {
  using Key = sort_key_t<T>;

 public:
  /// The element of some rank, and the one after it, which at the last rank is the same.
  struct Neighbours {
    T lower;
    T upper;
    bool saw_nan;
  };

  Selector(const T* data, const LoopPlan& plan, std::int64_t count) : data_(data), plan_(plan), count_(count) {}

  [[nodiscard]] Neighbours select(std::int64_t rank) const {
    Candidates candidates{0, std::numeric_limits<Key>::max(), count_, rank};
    for (int shift = 8 * sizeof(Key); candidates.count > capacity && shift > 0;) {
      shift = std::max(shift - digit_bits, 0);
      candidates = narrow(candidates, shift);
    }
    Neighbours found = select_among(candidates);
    if (rank + 1 == count_) found.upper = found.lower;
    return found;
  }

 private:
  static constexpr int digit_bits = 11;
  static constexpr std::int64_t capacity = 2048;

  /// The keys from `low` to `low + spread`, how many there are, and the wanted one's rank among them.
  struct Candidates {
    Key low;
    Key spread;
    std::int64_t count;
    std::int64_t rank;
  };

  void for_each_key(auto visit) const {
    const std::int64_t length = plan_.axes[0].extent;
    const std::int64_t stride = plan_.axes[0].strides[0];
    for_each_row(plan_, [&](const std::int64_t* offsets) {
      const T* const row = data_ + offsets[0];
      for (std::int64_t index = 0; index < length; ++index) visit(to_key(row[index * stride]));
    });
  }

  [[nodiscard]] Candidates narrow(const Candidates candidates, int shift) const {
    std::int64_t counts[1 << digit_bits]{};
    for_each_key([&](Key key) {
      const auto above = static_cast<Key>(key - candidates.low);
      if (above <= candidates.spread) ++counts[above >> shift];
    });
    std::int64_t rank = candidates.rank;
    std::uint64_t digit = 0;
    for (; digit + 1 < std::size(counts) && rank >= counts[digit]; ++digit) rank -= counts[digit];
    return {static_cast<Key>(candidates.low + (digit << shift)), static_cast<Key>((std::uint64_t{1} << shift) - 1),
            counts[digit], rank};
  }

  [[nodiscard]] Neighbours select_among(const Candidates candidates) const {
    constexpr Key highest = std::numeric_limits<Key>::max();
    const auto high = static_cast<Key>(candidates.low + candidates.spread);
    Key keys[capacity];
    std::int64_t held = 0;
    Key next = highest;
    bool saw_nan = false;
    for_each_key([&](Key key) {
      if (static_cast<Key>(key - candidates.low) <= candidates.spread && held < capacity) keys[held++] = key;
      next = std::min(next, key > high ? key : highest);
      saw_nan |= RealFloat<T> && key == highest;
    });
    // More candidates than fit are all one key.
    Key* const place = keys + (candidates.count > capacity ? 0 : candidates.rank);
    std::nth_element(keys, place, keys + held);
    if (candidates.rank + 1 < candidates.count) next = *std::min_element(place + 1, keys + held);
    return {from_key<T>(*place), from_key<T>(next), saw_nan};
  }

  const T* data_;
  const LoopPlan& plan_;
  std::int64_t count_;
};

/// One quantile of each result of a plan.
template <class Result, class T>
void find_quantile(double fraction, const ReductionPlan& plan, Result* target, const T* source) {
  using Stored = std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>;
  const QuantilePlace place(fraction, plan.count);
  const auto quantile_at = [&](const T* data) {
    if (plan.count == 0) return not_a_number<double>;
    const auto found =
        Selector<Stored>(reinterpret_cast<const Stored*>(data), plan.reduced, plan.count).select(place.rank);
    if (found.saw_nan) return not_a_number<double>;
    return interpolate(convert<double>(static_cast<T>(found.lower)), convert<double>(static_cast<T>(found.upper)),
                       place.share);
  };
  Partition(plan.kept.count_from(0), 8 * std::min(plan.count, fewest_for_threads))
      .run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
        for (std::int64_t index = begin; index < end; ++index) {
          std::int64_t offsets[max_operands]{};
          plan.kept.locate(0, index, offsets);
          target[offsets[ReductionPlan::output]] =
              static_cast<Result>(quantile_at(source + offsets[ReductionPlan::input]));
        }
      });
}

template <class T>
constexpr QuantileLoop<T> fill(Target /*target*/, QuantileLoop<T> /*entry*/) {
  return {&find_quantile<mean_t<T>, T>};
}

/// Quantiles over `axes`, by linear interpolation; NaN if any element is, or if there are none.
template <class Result, class T, class S>
void quantile_kernel(Cpu /*backend*/, const char* /*op*/, const Quantiles& wanted, AxisSet axes,
                     const TensorSpan<Result, S>& target, const TensorSpan<const T, S>& source) {
  if (target.empty()) return;
  const ReductionPlan plan = plan_reduction(source.layout(), axes, target.layout(), ReductionOrder::any);
  std::int64_t index = 0;
  for (const double fraction : wanted.fractions) {
    chosen<QuantileLoop<T>>().run(fraction, plan, target.data() + wanted.stride * index++, source.data());
  }
}

}  // namespace TENSPAN_BUILD

}  // namespace tenspan::detail
