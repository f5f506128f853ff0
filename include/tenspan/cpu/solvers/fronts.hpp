#pragma once

// The multifrontal method. Each supernode's rows are gathered into a dense *front* and factored there. What they take
// from later rows is a dense *update*, which is passed up the tree.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "tenspan/cpu/linalg/cholesky.hpp"
#include "tenspan/cpu/solvers/factors.hpp"
#include "tenspan/cpu/solvers/supernodes.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// The updates that wait for their parents. Odd and even depths of the tree have a stack each, so that an update is
/// made where it stays, and not on top of its children's.
template <class T>
class UpdateStacks {
 public:
  UpdateStacks(const char* op, const Supernodes& nodes)
      : nodes_(nodes), sides_(nodes.count()), starts_(nodes.count()), room_(op, lay_out()) {}

  [[nodiscard]] Matrix<T> of(std::int64_t node) const {
    const std::int64_t size = nodes_.beyond.length(node);
    return {room_.data() + sides_[node] * second_stack_ + starts_[node], size, size, stride_for<T>(size)};
  }

 private:
  /// Returns the room that both need.
  std::int64_t lay_out() {
    for (std::int64_t node = nodes_.count() - 1; node >= 0; --node)
      sides_[node] = nodes_.parents[node] == no_index ? 0 : 1 - sides_[nodes_.parents[node]];
    IndexList of_children(nodes_.count());
    std::int64_t tops[2] = {};
    std::int64_t peaks[2] = {};
    for (std::int64_t node = 0; node < nodes_.count(); ++node) {
      const std::int64_t side = sides_[node];
      const std::int64_t size = nodes_.beyond.length(node) * stride_for<T>(nodes_.beyond.length(node));
      starts_[node] = tops[side];
      peaks[side] = std::max(peaks[side], tops[side] += size);
      tops[1 - side] -= of_children[node];
      if (size > 0) of_children[nodes_.parents[node]] += size;
    }
    second_stack_ = peaks[0];
    return peaks[0] + peaks[1];
  }

  const Supernodes& nodes_;
  IndexList sides_;
  IndexList starts_;
  std::int64_t second_stack_ = 0;
  Scratch<T> room_;
};

/// A supernode's rows, in two working matrices.
template <class T>
struct Front {
  Front(Carver& carver, std::int64_t height, std::int64_t width)
      : triangle(carver, height), beside(carver.take_matrix<T>(height, width)) {}

  CholeskyFactors<T> triangle;
  Matrix<T> beside;
};

template <class T>
class Multifrontal {
 public:
  Multifrontal(const char* op, const ValuedLines<T>& a, const Supernodes& nodes)
      : op_(op), a_(a), nodes_(nodes), updates_(op, nodes), room_(op, largest_front()), slots_(a.size(), no_index) {}

  /// Writes a supernode's rows of the factor. The supernodes must come in their order.
  void factor(std::int64_t node, const Matrix<T>& rows) {
    Carver carver(room_.data());
    const Front<T> front(carver, rows.rows, rows.columns - rows.rows);
    const Matrix<T>& triangle = front.triangle.matrix;
    std::fill_n(reinterpret_cast<T*>(room_.data()), carver.used() / std::int64_t{sizeof(T)}, T(0));
    const std::int64_t first_child = find_slots(node);
    load_entries(node, front);
    for (std::int64_t child = first_child; child < std::ssize(waiting_); ++child) take_from_rows(child, front);
    if (!front.triangle.decompose()) refuse_as_indefinite(op_);
    if (front.beside.columns > 0) {
      solve_by_halves<T>({as_left(triangle).adjoint(), rows.rows, true, false}, front.beside);
      multiply_blocks<T>({updates_.of(node), as_left(front.beside).adjoint(), front.beside, Update::assign, true});
      for (std::int64_t child = first_child; child < std::ssize(waiting_); ++child) pass_on(child, node);
    }
    waiting_.resize(first_child);
    if (front.beside.columns > 0) waiting_.push_back(node);
    for (std::int64_t row = 0; row < rows.rows; ++row) {
      std::copy(triangle.row(row) + row, triangle.row(row) + rows.rows, rows.row(row) + row);
      std::copy_n(front.beside.row(row), front.beside.columns, rows.row(row) + rows.rows);
    }
  }

 private:
  [[nodiscard]] std::int64_t largest_front() const {
    std::int64_t bytes = 0;
    for (std::int64_t node = 0; node < nodes_.count(); ++node)
      bytes = std::max(bytes, carved_bytes<Front<T>>(nodes_.height(node), nodes_.beyond.length(node)));
    return bytes;
  }

  /// Notes where each column lies in the front. Returns where the supernode's children start among those that wait.
  std::int64_t find_slots(std::int64_t node) {
    first_ = nodes_.starts[node];
    end_ = nodes_.starts[node + 1];
    std::int64_t slot = 0;
    for (const std::int64_t column : nodes_.beyond[node]) slots_[column] = slot++;
    std::int64_t child = std::ssize(waiting_);
    while (child > 0 && nodes_.parents[waiting_[child - 1]] == node) --child;
    return child;
  }

  void load_entries(std::int64_t node, const Front<T>& front) const {
    const auto beyond = nodes_.beyond[node];
    for (std::int64_t row = first_; row < end_; ++row) {
      a_.for_each(nodes_.order[row], [&](std::int64_t index, T value) {
        const std::int64_t column = nodes_.places[index];
        if (column < row) return;
        if (column < end_) return void(front.triangle.matrix(row - first_, column - first_) = value);
        const std::int64_t slot = slots_[column];
        if (slot != no_index && slot < std::ssize(beyond) && beyond[slot] == column) {
          front.beside(row - first_, slot) = value;
        } else if (value != T(0)) {
          fail<ValueError>("{}: the matrix has an entry at ({}, {}), for which the analysis left no room", op_,
                           nodes_.order[row], index);
        }
      });
    }
  }

  /// Finds where a child's columns lie, and returns how many are the front's own rows.
  std::int64_t find_targets(std::int64_t child) {
    targets_.clear();
    std::int64_t own = 0;
    for (const std::int64_t column : nodes_.beyond[waiting_[child]]) {
      targets_.push_back(column < end_ ? column - first_ : slots_[column]);
      own += column < end_ ? 1 : 0;
    }
    return own;
  }

  void take_from_rows(std::int64_t child, const Front<T>& front) {
    const Matrix<T> update = updates_.of(waiting_[child]);
    const std::int64_t own = find_targets(child);
    const std::int64_t* const targets = targets_.data();
    for (std::int64_t row = 0; row < own; ++row) {
      const T* const source = update.row(row);
      T* const left = front.triangle.matrix.row(targets[row]);
      T* const right = front.beside.row(targets[row]);
      for (std::int64_t column = row; column < own; ++column) left[targets[column]] -= source[column];
      for (std::int64_t column = own; column < update.columns; ++column) right[targets[column]] -= source[column];
    }
  }

  /// Adds the rest of a child's update to its parent's.
  void pass_on(std::int64_t child, std::int64_t node) {
    const Matrix<T> update = updates_.of(waiting_[child]);
    const Matrix<T> total = updates_.of(node);
    const std::int64_t own = find_targets(child);
    const std::int64_t* const targets = targets_.data();
    for (std::int64_t row = own; row < update.rows; ++row) {
      const T* const source = update.row(row);
      T* const target = total.row(targets[row]);
      for (std::int64_t column = row; column < update.columns; ++column) target[targets[column]] += source[column];
    }
  }

  const char* op_;
  const ValuedLines<T>& a_;
  const Supernodes& nodes_;
  UpdateStacks<T> updates_;
  Scratch<std::byte> room_;
  IndexList slots_;
  IndexList targets_;
  /// The supernodes whose updates have not been used yet.
  IndexList waiting_;
  /// The rows of the present front.
  std::int64_t first_ = 0;
  std::int64_t end_ = 0;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
