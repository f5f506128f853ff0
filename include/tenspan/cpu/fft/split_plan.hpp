#pragma once

// The transform of one contiguous complex line, with all the lanes at work on it. The line is taken as a matrix. Its
// columns are transformed, twiddled and transposed, which leaves them *crossed*; and then so are the transpose's.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "tenspan/cpu/fft/group_plan.hpp"
#include "tenspan/cpu/memory/workspace.hpp"
#include "tenspan/cpu/threads/parallel.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// For a longer line, a table of all the twiddles would cost more to read than a second product does.
inline constexpr std::int64_t longest_unfactored = 1 << 14;

/// Whether a length splits into columns that `cross_short` takes.
inline bool has_short_columns(std::int64_t length, std::int64_t lanes) {
  return length <= longest_unfactored && length % (short_column(lanes) * lanes) == 0;
}

/// The rows of such a split, or else of the cheapest that is not far from square.
inline std::int64_t best_rows(std::int64_t length, std::int64_t lanes) {
  if (has_short_columns(length, lanes)) return short_column(lanes);
  // Lines that leave a group unfilled are moved singly.
  const auto cost_of = [lanes](std::int64_t lines, std::int64_t each) {
    return each * (divide_up(lines, lanes) * (Radices(each).cost() + 8) + 2 * (lines % lanes));
  };
  std::int64_t side = 1;
  while ((side + 1) * (side + 1) <= length) ++side;
  std::int64_t best = 0;
  std::int64_t least = INT64_MAX;
  for (std::int64_t rows = side; rows > 0 && (best == 0 || 2 * rows >= side); --rows) {
    if (length % rows != 0) continue;
    const std::int64_t cost = cost_of(length / rows, rows) + cost_of(rows, length / rows);
    if (cost < least) best = rows;
    least = std::min(least, cost);
  }
  return best;
}

template <class T>
class SplitPlan {
 public:
  /// The radices of both extents are enough.
  SplitPlan(const char* op, std::int64_t height, std::int64_t width)
      : rows(height),
        columns(width),
        down(op, rows),
        along(op, columns),
        loops_(chosen<FourierLoops<T>>()),
        is_short_(rows == short_column(loops_.lanes) && has_short_columns(rows * columns, loops_.lanes)),
        padded_rows_(round_up(rows, loops_.lanes)),
        padded_columns_(round_up(columns, loops_.lanes)),
        panel_(groups_together<T>(std::max(rows, columns), loops_.lanes) * loops_.lanes),
        places_(static_cast<std::size_t>(padded_rows_)),
        coarse_(is_factored() ? padded_rows_ * padded_columns_ / loops_.lanes : 0),
        fine_(padded_rows_ * (is_factored() ? loops_.lanes : padded_columns_)) {
    std::copy_n(down.passes().places, rows, places_.data());
    fill_twiddles();
  }

  /// The real numbers that crossed columns take, and the panel of them that each thread needs.
  [[nodiscard]] std::int64_t crossed_size() const { return 2 * padded_rows_ * padded_columns_; }
  [[nodiscard]] std::int64_t panel_size() const { return 2 * panel_ * rows; }

  /// Crosses columns that are not short. `transform(groups, first, count)` leaves the transforms of some of them in the
  /// groups.
  void cross(const Team& team, T* crossed, T* panels, const auto& transform) const {
    for_each_panel(team, columns, [&](std::int64_t first, std::int64_t count, std::int64_t member) {
      const FourierGroups<T> groups{panels + member * panel_size(), groups_of(count), rows};
      transform(groups, first, count);
      const CrossTables<T> tables =
          is_factored()
              ? CrossTables<T>{places_.data(), fine_.data(), coarse_.data() + 2 * groups_of(first) * padded_rows_}
              : CrossTables<T>{places_.data(), fine_.data() + 2 * first * padded_rows_, nullptr};
      loops_.cross({crossed + 2 * first * loops_.lanes, groups_of(rows), padded_columns_}, groups, tables);
    });
  }

  /// The same for any columns of a line, whose imaginary parts are multiplied by `sign`.
  void cross_line(const Team& team, T* crossed, T* panels, const T* line, T sign) const {
    const FourierLines<const T> all{line, columns, 2, 2 * columns, 1};
    if (is_short_) return loops_.cross_short(crossed_rows(crossed, 0, rows), all, sign, fine_.data());
    cross(team, crossed, panels, [&](const FourierGroups<T>& groups, std::int64_t first, std::int64_t count) {
      loops_.gather(groups, all.part(first, count), rows, sign);
      loops_.transform(groups, down.passes());
    });
  }

  /// The groups that hold some of the rows.
  [[nodiscard]] FourierGroups<T> crossed_rows(T* crossed, std::int64_t first, std::int64_t count) const {
    return {crossed + 2 * first * padded_columns_, groups_of(count), padded_columns_};
  }

  /// Writes the line's transform.
  void finish(const Team& team, T* line, T* crossed, PartFactors<T> factors) const {
    const FourierLines<T> all{line, rows, 2, 2 * rows, 1};
    for_each_panel(team, rows, [&](std::int64_t first, std::int64_t count, std::int64_t /*member*/) {
      loops_.transform_into(all.part(first, count), crossed_rows(crossed, first, count), along.passes(), factors);
    });
  }

  [[nodiscard]] std::int64_t bytes() const { return down.bytes() + along.bytes() + coarse_.bytes() + fine_.bytes(); }

  const std::int64_t rows;
  const std::int64_t columns;
  /// The transforms of a column and of a row.
  const GroupPlan<T> down;
  const GroupPlan<T> along;

 private:
  [[nodiscard]] bool is_factored() const { return rows * columns > longest_unfactored; }

  [[nodiscard]] std::int64_t groups_of(std::int64_t lines) const {
    return (lines + loops_.lanes - 1) >> std::countr_zero(static_cast<std::uint64_t>(loops_.lanes));
  }

  void for_each_panel(const Team& team, std::int64_t lines, const auto& work) const {
    if (lines <= panel_) return work(0, lines, 0);
    team.run(divide_up(lines, panel_), [&](std::int64_t panel, std::int64_t member) {
      work(panel * panel_, std::min(panel_, lines - panel * panel_), member);
    });
  }

  void fill_twiddles() {
    const RootsOfUnity root(rows * columns);
    const std::int64_t lanes = loops_.lanes;
    for (std::int64_t first = 0; first < columns; first += lanes) {
      for (std::int64_t row = 0; row < rows; ++row) {
        const std::int64_t point = groups_of(first) * padded_rows_ + row;
        if (is_factored()) coarse_.set(point, root(row * first));
        if (is_factored() && first > 0) continue;
        for (int lane = 0; lane < std::min(lanes, columns - first); ++lane) {
          const std::complex<double> twiddle = root(row * (first + (is_short_ ? loops_.short_column_in(lane) : lane)));
          fine_.data()[2 * point * lanes + lane] = static_cast<T>(twiddle.real());
          fine_.data()[(2 * point + 1) * lanes + lane] = static_cast<T>(twiddle.imag());
        }
      }
    }
  }

  const FourierLoops<T>& loops_;
  bool is_short_;
  std::int64_t padded_rows_;
  std::int64_t padded_columns_;
  /// The lines that are worked on together.
  std::int64_t panel_;
  std::vector<std::uint32_t> places_;
  TwiddleTable<T> coarse_;
  TwiddleTable<T> fine_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
