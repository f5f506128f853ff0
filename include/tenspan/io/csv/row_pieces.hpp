#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "tenspan/core/lack_of_memory.hpp"
#include "tenspan/core/platform.hpp"
#include "tenspan/core/tensor.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Rows whose number is not known ahead. Each piece leaves memory as soon as it has been copied to the matrix, so the
/// peak is a sixteenth over the matrix. A block that doubled would need up to twice as much, and the pool would keep
/// it.
template <class T>
class RowPieces {
 public:
  RowPieces(const char* op, std::int64_t width) : op_(op), width_(width) {}

  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_of(rows_); }

  /// Adds the row that `read(T*)` writes, unless it returns false.
  template <class Read>
  bool append(const Read& read) {
    if (pieces_.empty() || pieces_.back().rows == pieces_.back().capacity) add_piece();
    Piece& piece = pieces_.back();
    if (!read(piece.elements.get() + piece.rows * width_)) return false;
    ++piece.rows;
    ++rows_;
    return true;
  }

  /// The rows as one matrix.
  [[nodiscard]] Tensor<T> join() && {
    Tensor<T> matrix = allocate_tensor<T, Host>(op_, {rows_, width_}, default_device);
    T* next = matrix.data();
    for (const Piece& piece : pieces_) {
      next = std::copy_n(piece.elements.get(), piece.rows * width_, next);
      discard_pages(piece.elements.get(), bytes_of(piece.rows));
    }
    return matrix;
  }

 private:
  static constexpr std::int64_t fewest_elements = 1 << 15;

  struct Piece {
    std::unique_ptr<T[]> elements;
    std::int64_t capacity;
    std::int64_t rows = 0;
  };

  [[nodiscard]] std::size_t bytes_of(std::int64_t rows) const {
    return static_cast<std::size_t>(rows * width_) * sizeof(T);
  }

  [[gnu::noinline]] void add_piece() {
    const std::int64_t capacity = std::max(rows_ / 16, divide_up(fewest_elements, std::max<std::int64_t>(width_, 1)));
    naming_lack_of_memory(op_, "the rows", [&] {
      pieces_.push_back({std::make_unique_for_overwrite<T[]>(static_cast<std::size_t>(capacity * width_)), capacity});
    });
  }

  const char* op_;
  std::int64_t width_;
  std::int64_t rows_ = 0;
  std::vector<Piece> pieces_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
