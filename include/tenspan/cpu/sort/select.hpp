#pragma once

// Quickselect, with no branch on a comparison and pivots from a sample. NaN comes last.

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "tenspan/core/list.hpp"
#include "tenspan/cpu/memory/scratch.hpp"
#include "tenspan/cpu/table/table.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/math/reducers.hpp"

namespace tenspan::detail {

/// Contiguous lines, one after another.
template <class T>
struct PackedLines {
  const T* source;
  std::int64_t lines;
  std::int64_t length;
};

/// Each puts the element of one rank in its place in every line.
template <class T>
struct SelectionLoops {
  static constexpr Builds builds = plain_loops<T>;
  void (*values)(const PackedLines<T>& job, std::int64_t rank, T* target);
  void (*positions)(const PackedLines<T>& job, std::int64_t rank, std::int64_t* target);
};

/// Writes a row of quantiles for each fraction, passing over NaN. It writes nothing for a line that has no number.
template <class T>
struct PresentQuantileLoop {
  static constexpr Builds builds = plain_loops<T>;
  void (*run)(const PackedLines<T>& job, List<double> fractions, T* target);
};

inline namespace TENSPAN_BUILD {

/// Rearranges values, and their positions with them unless `Position` is void.
template <class T, class Position>
class Quickselect {
 public:
  Quickselect(T* values, Position* positions) : values_(values), positions_(positions) {}

  void select(std::int64_t rank, std::int64_t end) {
    for (std::int64_t begin = 0, round = 0; end - begin > 1; ++round) {
      const Number pivot = round < patience ? sampled_pivot(begin, rank, end) : exact_pivot(begin, rank, end);
      const std::int64_t middle = is_nan(pivot) ? divide(begin, end, [](Number value) { return !is_nan(value); })
                                                : divide(begin, end, [pivot](Number value) { return value < pivot; });
      if (rank < middle) {
        end = middle;
      } else if (is_nan(pivot)) {
        return;
      } else if (middle > begin) {
        begin = middle;
      } else {
        begin = divide(begin, end, [pivot](Number value) { return value <= pivot; });
        if (rank < begin) return;
      }
    }
  }

 private:
  using Number = compute_t<T>;
  /// The rounds after which the input is taken to defeat sampling.
  static constexpr std::int64_t patience = 48;
  static constexpr std::int64_t most_samples = 255;

  static bool is_before(Number a, Number b) { return a < b || (is_nan(b) && !is_nan(a)); }
  [[nodiscard]] Number at(std::int64_t index) const { return static_cast<Number>(values_[index]); }

  /// Moves those that pass the test to the front, and returns where they end.
  std::int64_t divide(std::int64_t begin, std::int64_t end, auto passes) const {
    T* const values = values_;
    for (std::int64_t next = begin; next < end; ++next) {
      const T value = std::exchange(values[next], values[begin]);
      values[begin] = value;
      if constexpr (!std::is_void_v<Position>) std::swap(positions_[next], positions_[begin]);
      begin += static_cast<std::int64_t>(passes(static_cast<Number>(value)));
    }
    return begin;
  }

  /// It aims a little past the rank, towards the middle, so that the rank is likely to fall in the smaller part.
  [[nodiscard]] Number sampled_pivot(std::int64_t begin, std::int64_t rank, std::int64_t end) const {
    const std::int64_t count = std::min((end - begin) / 64, most_samples);
    if (count < 8) {
      const Number first = at(begin);
      const Number last = at(end - 1);
      return larger(smaller(first, last), smaller(larger(first, last), at(begin + (end - begin) / 2)));
    }
    Number samples[most_samples];
    const std::int64_t step = (end - begin) / count;
    for (std::int64_t index = 0; index < count; ++index) samples[index] = at(begin + index * step + index % 61);
    const std::int64_t aim = (rank - begin) / step;
    const std::int64_t place = std::min(aim + (2 * aim < count ? 1 : -1) * (1 + count / 24), count - 1);
    std::nth_element(samples, samples + place, samples + count, is_before);
    return samples[place];
  }

  [[nodiscard, gnu::noinline]] Number exact_pivot(std::int64_t begin, std::int64_t rank, std::int64_t end) const {
    const Scratch<Number> copies("partition", end - begin);
    for (std::int64_t index = begin; index < end; ++index) copies.data()[index - begin] = at(index);
    std::nth_element(copies.data(), copies.data() + (rank - begin), copies.data() + (end - begin), is_before);
    return copies.data()[rank - begin];
  }

  T* values_;
  Position* positions_;
};

template <class T>
void select_values(const PackedLines<T>& job, std::int64_t rank, T* target) {
  Partition(job.lines, 4 * job.length).run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
    for (std::int64_t start = begin * job.length; start < end * job.length; start += job.length) {
      std::copy_n(job.source + start, job.length, target + start);
      Quickselect<T, void>(target + start, nullptr).select(rank, job.length);
    }
  });
}

template <class T>
void select_positions(const PackedLines<T>& job, std::int64_t rank, std::int64_t* target) {
  const Partition lines(job.lines, 6 * job.length);
  const Scratch<T> copies("argpartition", job.length, lines.members());
  lines.run([&](std::int64_t begin, std::int64_t end, std::int64_t member) {
    for (std::int64_t start = begin * job.length; start < end * job.length; start += job.length) {
      std::copy_n(job.source + start, job.length, copies.data(member));
      for (std::int64_t index = 0; index < job.length; ++index) target[start + index] = index;
      Quickselect<T, std::int64_t>(copies.data(member), target + start).select(rank, job.length);
    }
  });
}

/// The quantile of `count` numbers, which it rearranges.
template <class T>
T quantile_among(T* numbers, std::int64_t count, double fraction) {
  const QuantilePlace place(fraction, count);
  Quickselect<T, void>(numbers, nullptr).select(place.rank, count);
  if (place.share == 0) return numbers[place.rank];
  T next = numbers[count - 1];
  for (std::int64_t index = place.rank + 1; index < count; ++index) next = smaller(numbers[index], next);
  return static_cast<T>(interpolate(numbers[place.rank], next, place.share));
}

template <class T>
void select_present_quantiles(const PackedLines<T>& job, List<double> fractions, T* target) {
  const Partition lines(job.lines, 6 * job.length + 1);
  const Scratch<T> copies("nanquantile", job.length, lines.members());
  lines.run([&](std::int64_t begin, std::int64_t end, std::int64_t member) {
    for (T* const numbers = copies.data(member); begin < end; ++begin) {
      std::int64_t count = 0;
      for (const T value : std::span(job.source + begin * job.length, static_cast<std::size_t>(job.length))) {
        numbers[count] = value;
        count += static_cast<int>(!is_nan(value));
      }
      if (count == 0) continue;
      for (std::int64_t row = 0; const double fraction : fractions)
        target[job.lines * row++ + begin] = quantile_among(numbers, count, fraction);
    }
  });
}

template <class T>
constexpr PresentQuantileLoop<T> fill(Target /*target*/, PresentQuantileLoop<T> /*entry*/) {
  return {&select_present_quantiles<T>};
}

template <class T>
constexpr SelectionLoops<T> fill(Target /*target*/, SelectionLoops<T> /*entry*/) {
  return {&select_values<T>, &select_positions<T>};
}

}  // namespace TENSPAN_BUILD

}  // namespace tenspan::detail
