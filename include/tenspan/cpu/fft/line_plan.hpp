#pragma once

// The transform of one contiguous complex line, with all the lanes at work on it.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "tenspan/core/fourier_job.hpp"
#include "tenspan/cpu/fft/group_plan.hpp"
#include "tenspan/cpu/memory/workspace.hpp"
#include "tenspan/cpu/threads/parallel.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// The line as a matrix: its columns are transformed, twiddled and transposed, and then those of the transpose.
template <class T>
class SplitPlan {
 public:
  /// The length's radices are enough.
  SplitPlan(const char* op, std::int64_t length)
      : rows_(best_rows(length)),
        columns_(length / rows_),
        first_(op, rows_),
        second_(op, columns_),
        places_(static_cast<std::size_t>(padded_rows())),
        coarse_(padded_rows() * divide_up(columns_, lanes())),
        fine_(padded_rows() * lanes()) {
    std::copy_n(first_.passes().places, rows_, places_.data());
    const RootsOfUnity root(length);
    for (std::int64_t group = 0; group * lanes() < columns_; ++group) {
      for (std::int64_t row = 0; row < rows_; ++row) coarse_.set(group * padded_rows() + row, root(row * group * lanes()));
    }
    for (std::int64_t row = 0; row < rows_; ++row) {
      for (std::int64_t lane = 0; lane < std::min(lanes(), columns_); ++lane) {
        fine_.data()[2 * row * lanes() + lane] = static_cast<T>(root(row * lane).real());
        fine_.data()[(2 * row + 1) * lanes() + lane] = static_cast<T>(root(row * lane).imag());
      }
    }
  }

  /// The target may be the source.
  void run(const char* op, T* target, const T* source, T sign, PartFactors<T> factors) const {
    const FourierLoops<T>& loops = chosen<FourierLoops<T>>();
    const std::int64_t point = 2 * loops.lanes;
    const std::int64_t pitch = round_up(columns_, loops.lanes);
    const std::int64_t crossed_groups = divide_up(rows_, loops.lanes);
    const std::int64_t together = groups_together<T>(std::max(rows_, columns_), loops.lanes);
    const Team team(rows_ * columns_ >= fewest_for_threads / 4);
    const Workspace<T> crossed(op, crossed_groups * pitch * point);
    const Workspace<T> panels(op, together * rows_ * point, team.size());
    const FourierLines<const T> given{source, columns_, 2, 2 * columns_, 1};
    for_each_panel(team, columns_, together, [&](std::int64_t first, std::int64_t count, std::int64_t member) {
      const FourierGroups<T> groups{panels.data(member), divide_up(count, loops.lanes), rows_};
      loops.gather(groups, given.part(first, count), rows_, sign);
      loops.transform(groups, first_.passes());
      loops.cross({crossed.data() + first * point, crossed_groups, pitch}, groups,
                  {places_.data(), coarse_.data() + 2 * first * crossed_groups, fine_.data()});
    });
    const FourierLines<T> result{target, rows_, 2, 2 * rows_, 1};
    for_each_panel(team, rows_, together, [&](std::int64_t first, std::int64_t count, std::int64_t /*member*/) {
      const FourierGroups<T> groups{crossed.data() + 2 * first * pitch, divide_up(count, loops.lanes), pitch};
      loops.transform(groups, second_.passes());
      loops.scatter(result.part(first, count), groups, second_.passes().places, columns_, factors);
    });
  }

  [[nodiscard]] std::int64_t bytes() const { return first_.bytes() + second_.bytes() + coarse_.bytes() + fine_.bytes(); }

 private:
  static std::int64_t lanes() { return chosen<FourierLoops<T>>().lanes; }
  [[nodiscard]] std::int64_t padded_rows() const { return round_up(rows_, lanes()); }

  static void for_each_panel(const Team& team, std::int64_t lines, std::int64_t groups, const auto& work) {
    const std::int64_t width = groups * lanes();
    if (lines <= width) return work(0, lines, 0);
    team.run(divide_up(lines, width), [&](std::int64_t panel, std::int64_t member) {
      work(panel * width, std::min(width, lines - panel * width), member);
    });
  }

  /// Lines that leave a group unfilled are moved singly.
  static std::int64_t cost_of(std::int64_t lines, std::int64_t length) {
    return length * (divide_up(lines, lanes()) * (Radices(length).cost() + 8) + 2 * (lines % lanes()));
  }

  /// Of the splits that are not far from square, the cheapest.
  static std::int64_t best_rows(std::int64_t length) {
    std::int64_t shorter = 1;
    while ((shorter + 1) * (shorter + 1) <= length) ++shorter;
    std::int64_t best = 0;
    std::int64_t least = INT64_MAX;
    for (std::int64_t rows = shorter; rows > 0 && (best == 0 || 2 * rows >= shorter); --rows) {
      if (length % rows != 0) continue;
      const std::int64_t cost = cost_of(length / rows, rows) + cost_of(rows, length / rows);
      if (cost < least) best = rows;
      least = std::min(least, cost);
    }
    return best;
  }

  std::int64_t rows_;
  std::int64_t columns_;
  GroupPlan<T> first_;
  GroupPlan<T> second_;
  std::vector<std::uint32_t> places_;
  TwiddleTable<T> coarse_;
  TwiddleTable<T> fine_;
};

/// Any length. One with a large prime factor becomes, by Bluestein's method, a convolution with a chirp.
template <class T>
class LinePlan {
 public:
  LinePlan(const char* op, std::int64_t length)
      : length_(length),
        padded_(Radices(length).are_enough() ? 0 : padded_length(length)),
        split_(op, padded_ > 0 ? padded_ : length),
        chirp_(padded_ > 0 ? length : 0),
        spectrum_(padded_) {
    if (padded_ > 0) make_chirp(op);
  }

  /// Multiplies the source's imaginary parts by `sign`, and the result by the factors. The target may be the source.
  void run(const char* op, T* target, const T* source, T sign, PartFactors<T> factors) const {
    if (padded_ == 0) return split_.run(op, target, source, sign, factors);
    const auto multiply = chosen<FourierLoops<T>>().multiply;
    const Workspace<T> room(op, 2 * padded_);
    T* const work = room.data();
    multiply(work, source, chirp_.data(), length_, sign, {1, 1});
    std::fill(work + 2 * length_, work + 2 * padded_, T(0));
    split_.run(op, work, work, 1, {1, 1});
    multiply(work, work, spectrum_.data(), padded_, 1, {1, 1});
    split_.run(op, work, work, -1, {1, -1});
    multiply(target, work, chirp_.data(), length_, 1, factors);
  }

  [[nodiscard]] std::int64_t bytes() const { return split_.bytes() + chirp_.bytes() + spectrum_.bytes(); }

 private:
  /// Both sides of its split can fill their groups.
  static std::int64_t padded_length(std::int64_t length) {
    const std::int64_t square = chosen<FourierLoops<T>>().lanes * chosen<FourierLoops<T>>().lanes;
    return square * next_smooth(divide_up(2 * length - 1, square));
  }

  void make_chirp(const char* op) {
    const RootsOfUnity root(2 * length_);
    for (std::int64_t index = 0, square = 0; index < length_; square += 2 * index++ + 1) {
      if (square >= 2 * length_) square -= 2 * length_;
      const std::complex<double> value = root(square);
      chirp_.set(index, value);
      spectrum_.set(index, std::conj(value));
      if (index > 0) spectrum_.set(padded_ - index, std::conj(value));
    }
    const auto scale = static_cast<T>(1 / static_cast<double>(padded_));
    split_.run(op, spectrum_.data(), spectrum_.data(), 1, {scale, scale});
  }

  std::int64_t length_;
  /// The convolution's length, or 0 if there is none.
  std::int64_t padded_;
  SplitPlan<T> split_;
  TwiddleTable<T> chirp_;
  TwiddleTable<T> spectrum_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
