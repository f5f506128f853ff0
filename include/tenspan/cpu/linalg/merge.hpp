#pragma once

// The step of divide and conquer that joins two solved halves, for eigenvalues and singular values alike. Between them
// stands a diagonal matrix and one vector `z`. Values that `z` hardly moves are *deflated*: they and their vectors
// stay. The others are the roots of a secular equation, and their vectors one product for each half.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "tenspan/cpu/linalg/multiply.hpp"
#include "tenspan/cpu/linalg/secular.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// The vectors of two halves, as rows. Those of each half are zero in the other's columns, and to the right of both.
template <class Part>
struct HalvedVectors {
  /// `first = cosine * first + sine * second`, and `second` at a right angle to that.
  void rotate(std::int64_t first, std::int64_t second, double cosine, double sine) const {
    for (std::int64_t column = 0; column < rows.columns; ++column) {
      const double one = rows(first, column);
      const double other = rows(second, column);
      rows(first, column) = static_cast<Part>(cosine * one + sine * other);
      rows(second, column) = static_cast<Part>(cosine * other - sine * one);
    }
  }

  /// It has no columns if the vectors are not wanted.
  Matrix<Part> rows;
  std::int64_t first_width;
};

template <class Part>
struct MergeProblem {
  double* values;
  double* z;
  std::int64_t count;
  /// How many of the values are the first half's.
  std::int64_t first_count;
  /// For singular values, the last of those is 0, and its right vector may lie in both halves.
  bool is_singular;
  HalvedVectors<Part> right;
  HalvedVectors<Part> left;
};

template <class Part>
class Merger {
 public:
  /// For problems of up to `size` values, whose vectors have up to `width` elements.
  Merger(std::int64_t size, std::int64_t width, bool has_left)
      : indices_(4, size),
        numbers_(5, size),
        weights_(has_left ? 2 * size : size, size),
        gathered_(size, padded_size<Part>(width) + 2 * row_padding<Part>) {}

  /// `size` is about the norm of the joined matrix, whose values are those of `z z^T` plus the diagonal, or for
  /// singular values those of the diagonal with `z` for its zero's row.
  void merge(const MergeProblem<Part>& problem, double size) {
    problem_ = problem;
    if (size == 0) return;
    deflate(2 * epsilon<Part> * size, problem.is_singular ? 1 : std::sqrt(size));
    if (kept_count_ == 0) return;
    if (kept_count_ == 1) return solve_one();
    solve(std::ilogb(size) / 2 * 2);
    update(problem.right, weights(0));
    if (problem.left.rows.columns > 0) update(problem.left, weights(1));
    place_values();
  }

 private:
  enum Halves : std::int64_t { first_half = 1, second_half = 2, both_halves = 3 };

  /// The indices of the values that are not deflated, ascending by value.
  [[nodiscard]] std::int64_t* kept() const { return indices_.row(0); }
  /// By index: the halves in which a vector may not be zero, or none once it is deflated.
  [[nodiscard]] std::int64_t* halves() const { return indices_.row(1); }
  /// The place of each kept vector among those that are gathered.
  [[nodiscard]] std::int64_t* places() const { return indices_.row(2); }
  [[nodiscard]] std::int64_t* order() const { return indices_.row(3); }

  [[nodiscard]] Matrix<Part> weights(std::int64_t which) const {
    const std::int64_t stride = stride_for<Part>(kept_count_);
    return {weights_.data + which * kept_count_ * stride, kept_count_, kept_count_, stride};
  }

  /// An element of `z`, times `reach`, is how far it can move a value.
  void deflate(double tolerance, double reach) {
    const double* const values = problem_.values;
    const std::int64_t zero = problem_.is_singular ? problem_.first_count - 1 : -1;
    for (std::int64_t index = 0; index < problem_.count; ++index) {
      order()[index] = index;
      halves()[index] = index == zero ? both_halves : (index < problem_.first_count ? first_half : second_half);
    }
    std::sort(order(), order() + problem_.count, [values](std::int64_t one, std::int64_t other) {
      return std::pair(values[one], one) < std::pair(values[other], other);
    });
    kept_count_ = 0;
    if (problem_.is_singular) kept()[kept_count_++] = zero;
    for (std::int64_t rank = 0; rank < problem_.count; ++rank) {
      const std::int64_t index = order()[rank];
      if (index == zero) continue;
      if (std::abs(problem_.z[index]) * reach <= tolerance) {
        halves()[index] = 0;
      } else if (problem_.is_singular && values[index] <= tolerance) {
        fold_into_zero(zero, index);
      } else {
        if (kept_count_ > 0 && kept()[kept_count_ - 1] != zero && absorbs(index, kept()[kept_count_ - 1], tolerance))
          --kept_count_;
        kept()[kept_count_++] = index;
      }
    }
  }

  /// Turns a negligible singular value's share of `z` over to the zero.
  void fold_into_zero(std::int64_t zero, std::int64_t index) {
    double* const z = problem_.z;
    const double length = std::copysign(std::hypot(z[zero], z[index]), z[zero]);
    problem_.right.rotate(zero, index, z[zero] / length, z[index] / length);
    problem_.values[index] *= z[zero] / length;
    z[zero] = length;
    halves()[index] = 0;
  }

  /// Turns the earlier value's share of `z` over to the later, if they are so close that nothing else changes.
  bool absorbs(std::int64_t later, std::int64_t earlier, double tolerance) {
    double* const z = problem_.z;
    const double gap = problem_.values[later] - problem_.values[earlier];
    const double ratio = std::abs(z[earlier] / z[later]);
    if (gap > tolerance * (ratio + 1 / ratio)) return false;
    const double length = std::hypot(z[later], z[earlier]);
    const double sine = z[earlier] / length;
    problem_.right.rotate(later, earlier, z[later] / length, sine);
    problem_.left.rotate(later, earlier, z[later] / length, sine);
    problem_.values[earlier] += sine * sine * gap;
    problem_.values[later] -= sine * sine * gap;
    z[later] = length;
    halves()[later] |= std::exchange(halves()[earlier], 0);
    return true;
  }

  void solve_one() const {
    const std::int64_t index = kept()[0];
    const double z = problem_.z[index];
    problem_.values[index] += problem_.is_singular ? std::abs(z) : z * z;
    const Matrix<Part>& left = problem_.left.rows;
    for (std::int64_t column = 0; column < left.columns && z < 0; ++column) left(index, column) = -left(index, column);
  }

  /// Solves the equation, scaled by `2^-exponent`, and leaves the roots in place of its origins.
  void solve(int exponent) {
    const SecularEquation equation{numbers_.row(0), numbers_.row(1), kept_count_,    problem_.is_singular,
                                   numbers_.row(2), numbers_.row(3), numbers_.row(4)};
    for (std::int64_t pole = 0; pole < padded_size<double>(kept_count_); ++pole) {
      const std::int64_t index = kept()[std::min(pole, kept_count_ - 1)];
      equation.poles[pole] = times_two_to(problem_.values[index], -exponent);
      equation.z[pole] = times_two_to(problem_.z[index], problem_.is_singular ? -exponent : -exponent / 2);
    }
    // The zero cannot be deflated. The least singular value is in proportion to a tiny share, and nothing else feels
    // it.
    constexpr double least_share = 0x1p-120;
    const double shrinkage = problem_.is_singular ? std::min(1.0, std::abs(equation.z[0]) / least_share) : 1;
    if (shrinkage < 1) equation.z[0] = std::copysign(least_share, equation.z[0]);
    assign_places();
    find_roots_and_vectors(equation);
    for (std::int64_t root = 0; root < kept_count_; ++root) {
      double& value = equation.origins[root];
      value = problem_.is_singular ? std::sqrt(value * value + equation.offsets[root]) : value + equation.offsets[root];
      value = times_two_to(root == 0 ? value * shrinkage : value, exponent);
    }
  }

  /// Orders the kept vectors so that those with elements in each half are neighbours.
  void assign_places() {
    std::int64_t place = 0;
    for (const Halves kind : {first_half, both_halves, second_half}) {
      if (kind == both_halves) second_start_ = place;
      if (kind == second_half) first_end_ = place;
      for (std::int64_t pole = 0; pole < kept_count_; ++pole) {
        if (halves()[kept()[pole]] == kind) places()[pole] = place++;
      }
    }
  }

  void find_roots_and_vectors(const SecularEquation& equation) const {
    const auto& loops = chosen<SecularLoops<Part>>();
    const SecularVectors<Part> vectors{weights(0), problem_.left.rows.columns > 0 ? weights(1) : Matrix<Part>{},
                                       places()};
    const auto share = [&](std::int64_t cost, const auto& find) {
      constexpr std::int64_t line = row_padding<double>;
      if (kept_count_ < 128) return find(0, kept_count_);
      Partition(divide_up(kept_count_, line), cost * line * kept_count_)
          .run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
            find(begin * line, std::min(end * line, kept_count_));
          });
    };
    share(8, [&](std::int64_t first, std::int64_t end) { loops.find_roots(equation, first, end); });
    share(2, [&](std::int64_t first, std::int64_t end) { loops.find_exact_z(equation, first, end); });
    share(4, [&](std::int64_t first, std::int64_t end) { loops.find_vectors(equation, vectors, first, end); });
  }

  /// The new vectors take the first rows, so deflated ones move out of those. Calls `move(from, to)` for each.
  void for_each_move(const auto& move) const {
    std::int64_t vacant = kept_count_;
    for (std::int64_t index = 0; index < kept_count_; ++index) {
      if (halves()[index] != 0) continue;
      while (halves()[vacant] == 0) ++vacant;
      move(index, vacant++);
    }
  }

  void update(const HalvedVectors<Part>& vectors, const Matrix<Part>& weights) const {
    const Matrix<Part>& rows = vectors.rows;
    const std::int64_t second_width = rows.columns - vectors.first_width;
    const Matrix<Part> first{gathered_.data, first_end_, vectors.first_width, stride_for<Part>(vectors.first_width)};
    const Matrix<Part> second{first.row(first.rows), kept_count_ - second_start_, second_width,
                              padded_size<Part>(second_width)};
    const auto gather = [](const Matrix<Part>& side, std::int64_t place, const Part* source) {
      if (place < 0 || place >= side.rows || side.columns == 0) return;
      std::fill_n(side.row(place) + padded_size<Part>(side.columns) - row_padding<Part>, row_padding<Part>, Part(0));
      std::copy_n(source, side.columns, side.row(place));
    };
    for (std::int64_t pole = 0; pole < kept_count_; ++pole) {
      gather(first, places()[pole], rows.row(kept()[pole]));
      gather(second, places()[pole] - second_start_, rows.row(kept()[pole]) + first.columns);
    }
    for_each_move([&](std::int64_t from, std::int64_t to) { std::copy_n(rows.row(from), rows.columns, rows.row(to)); });
    // Each product runs on past its columns with zeros, which the second replaces, and which belong beyond that.
    const LeftOperand<Part> left = as_left(weights).transposed();
    multiply_blocks<Part>({rows.part(0, 0, kept_count_, first.columns), left, first, Update::assign});
    multiply_blocks<Part>(
        {rows.part(0, first.columns, kept_count_, second_width), left.from(0, second_start_), second, Update::assign});
  }

  void place_values() const {
    for_each_move([&](std::int64_t from, std::int64_t to) { problem_.values[to] = problem_.values[from]; });
    std::copy_n(numbers_.row(2), kept_count_, problem_.values);
  }

  WorkMatrix<std::int64_t> indices_;
  WorkMatrix<double> numbers_;
  WorkMatrix<Part> weights_;
  WorkMatrix<Part> gathered_;
  MergeProblem<Part> problem_{};
  std::int64_t kept_count_ = 0;
  /// The gathered vectors before `first_end_` have elements in the first half, and those from `second_start_` in the
  /// second.
  std::int64_t first_end_ = 0;
  std::int64_t second_start_ = 0;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
