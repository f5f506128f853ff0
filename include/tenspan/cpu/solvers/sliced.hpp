#pragma once

// A copy of a sparse matrix, laid out for many products with vectors.

#include <algorithm>
#include <cstdint>
#include <memory>

#include "tenspan/core/compressed_span.hpp"
#include "tenspan/cpu/solvers/krylov.hpp"
#include "tenspan/cpu/sparse/builds.hpp"

namespace tenspan::detail {

template <class T>
struct SlicedMatrix {
  SlicedMatrix(const char* op, std::int64_t slices)
      : count(slices), offsets(op, slices + 1), rows(op, slices * slice_height<T>), columns(op, 0), values(op, 0) {}

  [[nodiscard]] std::int64_t entries() const { return offsets.data()[count]; }

  std::int64_t count;
  Scratch<std::int64_t> offsets;
  Scratch<std::int32_t> rows;
  Scratch<std::int32_t> columns;
  Scratch<T> values;
};

template <class T, class Index>
struct SlicingDriver {
  static constexpr Builds builds = plain_loops<T>.only_if(is_usual_sparse<T, Index>);
  /// Gives null for a matrix that would not gain by it.
  std::shared_ptr<const SlicedMatrix<T>> (*slice)(const char* op, const CompressedSpan<T, Index>& a);
};

inline namespace TENSPAN_BUILD {

template <class T, class Index>
class Slicer {
 public:
  static std::shared_ptr<const SlicedMatrix<T>> slice(const char* op, const CompressedSpan<T, Index>& a) {
    if (8 * height > a.lines.count || std::max(a.lines.count, a.width) > INT32_MAX - height) return nullptr;
    const auto sliced = std::make_shared<SlicedMatrix<T>>(op, divide_up(a.lines.count, height));
    const Slicer slicer(a, *sliced);
    slicer.order_rows();
    slicer.find_offsets();
    if (2 * sliced->entries() > 3 * a.lines.entries) return nullptr;
    sliced->columns = Scratch<std::int32_t>(op, sliced->entries());
    sliced->values = Scratch<T>(op, sliced->entries());
    for (std::int64_t place = 0; place < sliced->count * height; ++place) slicer.copy_row(place);
    return sliced;
  }

 private:
  static constexpr std::int64_t height = slice_height<T>;

  Slicer(const CompressedSpan<T, Index>& a, const SlicedMatrix<T>& sliced) : a_(a), sliced_(sliced) {}

  [[nodiscard]] std::int64_t length(std::int64_t row) const {
    return a_.lines.offsets[row + 1] - a_.lines.offsets[row];
  }

  /// Nearby rows of like lengths go together, since a slice is padded to its longest. The last row fills the last one.
  void order_rows() const {
    constexpr std::int64_t window = 256;
    std::int32_t* const rows = sliced_.rows.data();
    for (std::int64_t first = 0; first < a_.lines.count; first += window) {
      const std::int64_t count = std::min(window, a_.lines.count - first);
      std::int64_t keys[window];
      for (std::int64_t row = 0; row < count; ++row) keys[row] = length(first + row) * window + row;
      if (!std::is_sorted(keys, keys + count)) std::sort(keys, keys + count);
      for (std::int64_t row = 0; row < count; ++row)
        rows[first + row] = static_cast<std::int32_t>(first + keys[row] % window);
    }
    std::fill(rows + a_.lines.count, rows + sliced_.count * height, rows[a_.lines.count - 1]);
  }

  void find_offsets() const {
    std::int64_t* const offsets = sliced_.offsets.data();
    offsets[0] = 0;
    for (std::int64_t slice = 1; slice <= sliced_.count; ++slice)
      offsets[slice] = offsets[slice - 1] + height * length(sliced_.rows.data()[slice * height - 1]);
  }

  /// The padding is zeros in the row's last column.
  void copy_row(std::int64_t place) const {
    const std::int64_t* const bounds = sliced_.offsets.data() + place / height;
    const Index* const own = a_.lines.offsets + sliced_.rows.data()[place];
    std::int32_t column = 0;
    std::int64_t source = own[0];
    for (std::int64_t target = bounds[0] + place % height; target < bounds[1]; target += height, ++source) {
      if (source < own[1]) column = static_cast<std::int32_t>(a_.indices[source]);
      sliced_.columns.data()[target] = column;
      sliced_.values.data()[target] = source < own[1] ? a_.values[source] : T(0);
    }
  }

  const CompressedSpan<T, Index>& a_;
  const SlicedMatrix<T>& sliced_;
};

template <class T, class Index>
constexpr SlicingDriver<T, Index> fill(Target /*target*/, SlicingDriver<T, Index> /*entry*/) {
  return {&Slicer<T, Index>::slice};
}

template <class T>
void multiply_sliced(const SlicedMatrix<T>& a, const T* x, T* y) {
  const RowSlices<T> slices{a.offsets.data(), a.rows.data(), a.columns.data(), a.values.data()};
  Partition(a.count, slice_height<T> + a.entries() / a.count)
      .run([&](std::int64_t first, std::int64_t end, std::int64_t /*member*/) {
        chosen<KrylovLoops<T>>().multiply(slices, first, end, x, y);
      });
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan::detail
