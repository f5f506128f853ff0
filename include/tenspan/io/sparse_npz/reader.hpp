#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <type_traits>
#include <utility>

#include "tenspan/io/sparse_npz/file.hpp"
#include "tenspan/io/text/growing_array.hpp"

namespace tenspan {
namespace io {

/// Bounds what a small sparse .npz file can make a reader allocate.
struct SparseNpzLimits {
  /// The most bytes for row offsets that the file does not hold, beyond 256 for each entry.
  std::int64_t shape_bytes = std::int64_t{256} << 20;
  /// The most that one deflated member may grow to.
  std::int64_t inflated_bytes = NpzLimits{}.inflated_bytes;
};

}  // namespace io

namespace detail::inline TENSPAN_BUILD {

/// Makes CSR of each of SciPy's layouts.
template <class T, class Index>
class SparseNpzReader {
 public:
  using Matrix = Tensor<T, Csr<Host, Index>>;

  SparseNpzReader(const std::filesystem::path& path, const io::SparseNpzLimits& limits)
      : file_(path, {limits.inflated_bytes}), limits_(limits) {
    check_fits(shape_[0], "rows");
    check_fits(shape_[1], "columns");
  }

  Matrix read() {
    if (file_.format() == "csr") return read_csr();
    if (file_.format() == "csc") return read_csc();
    if (file_.format() == "coo") return read_coo();
    if (file_.format() == "bsr") return read_blocks();
    if (file_.format() == "dia") return read_diagonals();
    file_.refuse("the format '{}' is not csr, csc, coo, bsr or dia", excerpt(file_.format()));
  }

 private:
  struct Lines {
    Tensor<Index> offsets;
    Tensor<Index> indices;
  };

  void check_fits(std::int64_t count, const char* what) const {
    if (count <= std::numeric_limits<Index>::max()) return;
    fail<ShapeError>("{}: {} {} overflow {} indices; ask for int64", file_.context(), count, what, dtype_of<Index>);
  }

  /// The arrays of a compressed layout. SciPy may keep room for more entries after the last line's.
  [[nodiscard]] Lines read_lines(std::int64_t lines, std::int64_t width, std::int64_t stored) const {
    check_fits(stored, "entries");
    const Tensor<Index> offsets = file_.offsets<Index>(lines, stored);
    Tensor<Index> indices = file_.indices<Index>("indices");
    if (indices.size() == stored) indices = indices.slice(range(0, offsets(lines)));
    file_.check_indices("indices", indices, offsets(lines), width);
    return {offsets, indices};
  }

  [[nodiscard]] Matrix read_csr() const {
    const Tensor<T> values = file_.values<T>(1);
    const Lines rows = read_lines(shape_[0], shape_[1], values.size());
    const Tensor<T> used = values.slice(range(0, rows.indices.size()));
    if (rise_in_each_line(rows))
      return assemble<Format::csr, T, Host, Index>({shape_, rows.offsets, rows.indices, used});
    return merge_rows(file_.context(), shape_, 0, rows.offsets, rows.indices, used, file_.value_kind());
  }

  static bool rise_in_each_line(const Lines& lines) {
    for (std::int64_t line = 0; line + 1 < lines.offsets.size(); ++line) {
      const Index* first = lines.indices.data() + lines.offsets(line);
      const Index* end = lines.indices.data() + lines.offsets(line + 1);
      if (std::adjacent_find(first, end, std::greater_equal<>()) != end) return false;
    }
    return true;
  }

  [[nodiscard]] Matrix read_csc() const {
    const Tensor<T> values = file_.values<T>(1);
    Lines lines = read_lines(shape_[1], shape_[0], values.size());
    const std::int64_t count = lines.indices.size();
    Tensor<Index> columns = allocate_tensor<Index, Host>(context_, {count}, default_device);
    for (std::int64_t column = 0; column < shape_[1]; ++column) {
      std::fill(columns.data() + lines.offsets(column), columns.data() + lines.offsets(column + 1),
                static_cast<Index>(column));
    }
    return compress(std::move(lines.indices), std::move(columns), values.slice(range(0, count)));
  }

  [[nodiscard]] Matrix read_coo() const {
    const Tensor<T> values = file_.values<T>(1);
    check_fits(values.size(), "entries");
    Tensor<Index> rows = coordinates(0, values.size());
    Tensor<Index> columns = coordinates(1, values.size());
    return compress(std::move(rows), std::move(columns), values);
  }

  /// SciPy reads them from one member or from two.
  [[nodiscard]] Tensor<Index> coordinates(std::int64_t axis, std::int64_t count) const {
    const bool are_joined = file_.has("coords");
    const char* name = are_joined ? "coords" : (axis == 0 ? "row" : "col");
    Tensor<Index> indices = file_.indices<Index>(name, are_joined ? 2 : 1);
    if (are_joined && indices.extent(0) != 2) file_.refuse("the member 'coords' has shape {}", indices.shape());
    if (are_joined) indices = indices.slice(axis);
    file_.check_indices(name, indices, count, shape_[axis]);
    return indices;
  }

  Matrix read_blocks() {
    const Tensor<T> blocks = file_.values<T>(3);
    const std::int64_t height = blocks.extent(1);
    const std::int64_t width = blocks.extent(2);
    if (height == 0 || width == 0 || shape_[0] % height != 0 || shape_[1] % width != 0)
      file_.refuse("blocks of {} by {} do not tile the shape {}", height, width, shape_);
    const Lines lines = read_lines(shape_[0] / height, shape_[1] / width, blocks.extent(0));
    for (std::int64_t line = 0; line + 1 < lines.offsets.size(); ++line) {
      for (std::int64_t block = lines.offsets(line); block < lines.offsets(line + 1); ++block)
        list_block(line * height, lines.indices(block) * width, blocks.slice(block));
    }
    return compress_listed();
  }

  void list_block(std::int64_t top, std::int64_t left, const Tensor<T>& block) {
    for (std::int64_t row = 0; row < block.extent(0); ++row) {
      for (std::int64_t column = 0; column < block.extent(1); ++column)
        list(top + row, left + column, block(row, column));
    }
  }

  /// Zeros are left out, as SciPy's `tocsr` leaves them.
  Matrix read_diagonals() {
    const Tensor<T> diagonals = file_.values<T>(2);
    const Tensor<std::int64_t> offsets = file_.indices<std::int64_t>("offsets");
    if (offsets.size() != diagonals.extent(0))
      file_.refuse("there are {} offsets for {} diagonals", offsets.size(), diagonals.extent(0));
    const std::int64_t length = std::min(diagonals.extent(1), shape_[1]);
    for (std::int64_t diagonal = 0; diagonal < offsets.size(); ++diagonal) {
      const std::int64_t offset = offsets(diagonal);
      for (std::int64_t column = std::max<std::int64_t>(offset, 0); column < length && column - shape_[0] < offset;
           ++column) {
        if (diagonals(diagonal, column) != T{0}) list(column - offset, column, diagonals(diagonal, column));
      }
    }
    return compress_listed();
  }

  void list(std::int64_t row, std::int64_t column, T value) {
    rows_.append(static_cast<Index>(row));
    columns_.append(static_cast<Index>(column));
    values_.append(value);
  }

  Matrix compress_listed() {
    check_fits(values_.size(), "entries");
    return compress(rows_.release(), columns_.release(), values_.release());
  }

  [[nodiscard]] Matrix compress(Tensor<Index> rows, Tensor<Index> columns, const Tensor<T>& values) const {
    constexpr double allowed_for_each_entry = 256;
    const double bytes = static_cast<double>(shape_[0]) * sizeof(Index);
    if (bytes >
        static_cast<double>(limits_.shape_bytes) + allowed_for_each_entry * static_cast<double>(values.size())) {
      file_.refuse("shape {} needs {} bytes, too many for so few entries; if it is right, raise the limit shape_bytes",
                   shape_, bytes);
    }
    return merge_repeats(file_.context(), coo(shape_, std::move(rows), std::move(columns), values), file_.value_kind());
  }

  SparseNpzFile file_;
  io::SparseNpzLimits limits_;
  Shape shape_ = file_.shape();
  const char* context_ = file_.context().c_str();
  GrowingArray<Index> rows_{context_};
  GrowingArray<Index> columns_{context_};
  GrowingArray<T> values_{context_};
};

}  // namespace detail::inline TENSPAN_BUILD

namespace io::inline TENSPAN_BUILD {

/// Reads a matrix that `scipy.sparse.save_npz` wrote, in any of its formats and element types. Repeated entries add up.
/// Throws FileError if the file is unreadable, malformed or over a limit, TypeError for a value that `T` cannot hold,
/// and ShapeError if `Index` is too narrow or the array is no matrix.
template <Element T, SparseIndex Index = std::int32_t>
Tensor<T, Csr<Host, Index>> load_sparse_npz(const std::filesystem::path& path, const SparseNpzLimits& limits = {}) {
  return detail::SparseNpzReader<std::remove_const_t<T>, Index>(path, limits).read();
}

}  // namespace io::inline TENSPAN_BUILD
}  // namespace tenspan
