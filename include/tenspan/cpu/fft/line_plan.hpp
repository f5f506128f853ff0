#pragma once

// The transform of one contiguous complex line of any length. One with a large prime factor becomes, by Bluestein's
// method, a convolution with a chirp.

#include <algorithm>
#include <cstdint>
#include <optional>

#include "tenspan/core/fourier_job.hpp"
#include "tenspan/cpu/fft/split_plan.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class T>
class LinePlan {
 public:
  LinePlan(const char* op, std::int64_t length) : LinePlan(op, length, split_length(length)) {}

  /// The threads and the memory that transform a line. Short lines share one, since getting it is much of their time.
  struct Room {
    Room(const char* op, const LinePlan& plan)
        : team(plan.split_.rows * plan.split_.columns >= fewest_for_threads / 4),
          memory(op, plan.split_.crossed_size() + team.size() * plan.panel_size()),
          crossed(memory.data()),
          panels(crossed + plan.split_.crossed_size()) {
      if (plan.back_) spare.emplace(op, plan.split_.crossed_size());
    }

    Team team;
    Workspace<T> memory;
    std::optional<Workspace<T>> spare;
    T* crossed;
    T* panels;
  };

  /// Multiplies the source's imaginary parts by `sign`, and the result by the factors. The target may be the source.
  void run(const Room& room, T* target, const T* source, T sign, PartFactors<T> factors) const {
    if (back_) return convolve(room, target, source, sign, factors);
    split_.cross_line(room.team, room.crossed, room.panels, source, sign);
    split_.finish(room.team, target, room.crossed, factors);
  }

  [[nodiscard]] std::int64_t bytes() const {
    return split_.bytes() + (back_ ? back_->bytes() : 0) + chirp_.bytes() + response_.bytes();
  }

 private:
  LinePlan(const char* op, std::int64_t length, std::int64_t padded)
      : LinePlan(op, length, padded, best_rows(padded, lanes())) {}

  LinePlan(const char* op, std::int64_t length, std::int64_t padded, std::int64_t rows)
      : length_(length),
        split_(op, rows, padded / rows),
        chirp_(padded > length ? length : 0),
        response_(padded > length ? split_.crossed_size() / 2 : 0) {
    if (padded == length) return;
    make_chirp(op, padded);
    static_assert(2 * (largest_radix + 2) - 1 > short_column(16) * short_column(16),
                  "the transposed split must have long columns");
    back_.emplace(op, split_.columns, split_.rows);
  }

  static std::int64_t lanes() { return chosen<FourierLoops<T>>().lanes; }

  [[nodiscard]] std::int64_t panel_size() const {
    return std::max(split_.panel_size(), back_ ? back_->panel_size() : 0);
  }

  /// Both extents of a convolution's split can fill their groups.
  static std::int64_t split_length(std::int64_t length) {
    if (Radices(length).are_enough()) return length;
    const std::int64_t square = lanes() * lanes();
    const auto cost_of = [&](std::int64_t squares) { return squares * (Radices(squares * square).cost() + 16); };
    std::int64_t best = next_smooth(divide_up(2 * length - 1, square));
    for (std::int64_t other = next_smooth(best + 1); 4 * other < 5 * best; other = next_smooth(other + 1)) {
      if (cost_of(other) < cost_of(best)) best = other;
    }
    return best * square;
  }

  void make_chirp(const char* op, std::int64_t padded) {
    const RootsOfUnity root(2 * length_);
    TwiddleTable<T> kernel(padded);
    for (std::int64_t index = 0, square = 0; index < length_; square += 2 * index++ + 1) {
      if (square >= 2 * length_) square -= 2 * length_;
      const std::complex<double> value = root(square);
      chirp_.set(index, value);
      kernel.set(index, std::conj(value));
      if (index > 0) kernel.set(padded - index, std::conj(value));
    }
    const auto scale = static_cast<T>(1 / static_cast<double>(padded));
    run(Room(op, *this), kernel.data(), kernel.data(), 1, {scale, scale});
    chosen<FourierLoops<T>>().gather({response_.data(), divide_up(split_.rows, lanes()), split_.columns},
                                     {kernel.data(), split_.rows, 2, 2 * split_.rows, 1}, split_.columns, 1);
  }

  /// The rows that end the forward transform are the columns that begin the inverse, so they never leave their groups.
  void convolve(const Room& room, T* target, const T* source, T sign, PartFactors<T> factors) const {
    const FourierLoops<T>& loops = chosen<FourierLoops<T>>();
    const Team& team = room.team;
    T* const first = room.crossed;
    T* const second = room.spare->data();
    loops.multiply(first, source, chirp_.data(), length_, sign, {1, 1});
    std::fill(first + 2 * length_, first + split_.crossed_size(), T(0));
    split_.cross_line(team, second, room.panels, first, 1);
    back_->cross(team, first, room.panels, [&](const FourierGroups<T>& groups, std::int64_t row, std::int64_t count) {
      const FourierGroups<T> spectrum = split_.crossed_rows(second, row, count);
      loops.transform(spectrum, split_.along.passes());
      loops.filter(groups, spectrum, split_.along.passes(), response_.data() + 2 * row * split_.columns);
      loops.transform(groups, split_.along.passes());
    });
    back_->finish(team, second, first, {1, 1});
    loops.multiply(target, second, chirp_.data(), length_, -1, factors);
  }

  std::int64_t length_;
  SplitPlan<T> split_;
  /// The rest is for a convolution: the transposed split, the chirp, and the groups of its conjugate's spectrum.
  std::optional<SplitPlan<T>> back_;
  TwiddleTable<T> chirp_;
  TwiddleTable<T> response_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
