#pragma once

#include <cstdint>
#include <optional>

#include "tenspan/io/matrix_market/symmetry.hpp"

namespace tenspan::detail {

/// Reads the entries that follow a Matrix Market header, as values of type `T`.
template <class T>
class MatrixEntryReader {
 public:
  MatrixEntryReader(TextReader& text, const io::MatrixMarketInfo& info)
      : text_(text),
        info_(info),
        rows_(info.shape[0]),
        columns_(info.shape[1]),
        next_{first_listed_row(0, info.symmetry), 0} {}

  /// Calls `take(row, column, value)`, counting from 0, for each entry and each mirror image.
  template <class Take>
  [[gnu::flatten]] void read_all(Take take) {
    for (std::int64_t count = 0; count < info_.entries; ++count) {
      if (!text_.next_data_line()) text_.refuse("the file ends after {} of its {} entries", count, info_.entries);
      const auto [row, column] = info_.format == io::MatrixFormat::array ? next_place_in_array() : read_place();
      const T value = read_value();
      text_.end_line();
      take(row, column, value);
      if (info_.symmetry == io::MatrixSymmetry::general) continue;
      if (row == column) {
        check_diagonal(value);
      } else {
        check_side(row > column ? 1 : -1);
        take(column, row, mirrored(value));
      }
    }
    if (text_.next_data_line())
      text_.refuse("there are more than the {} entries that the header states", info_.entries);
  }

 private:
  struct Place {
    std::int64_t row;
    std::int64_t column;
  };

  TENSPAN_INLINE Place read_place() {
    const std::int64_t row = read_integer(text_, "a row");
    text_.skip_blanks();
    const std::int64_t column = read_integer(text_, "a column");
    if (row < 1 || row > rows_) text_.refuse("row {} is not between 1 and {}", row, rows_);
    if (column < 1 || column > columns_) text_.refuse("column {} is not between 1 and {}", column, columns_);
    return {row - 1, column - 1};
  }

  Place next_place_in_array() {
    const Place place = next_;
    if (++next_.row == rows_) next_ = {first_listed_row(place.column + 1, info_.symmetry), place.column + 1};
    return place;
  }

  TENSPAN_INLINE T read_value() {
    using Real = real_t<T>;
    if (info_.field == io::MatrixField::pattern) return T{1};
    text_.skip_blanks();
    if (info_.field == io::MatrixField::integer) return T(read_whole<Real, FileError, TypeError>(text_, "a value"));
    const Real real = read_real<Real>(text_, "a value");
    return info_.field == io::MatrixField::real ? T(real) : with_imaginary_part(real);
  }

  T with_imaginary_part(real_t<T> real) {
    text_.skip_blanks();
    if constexpr (Complex<T>) {
      return {real, read_real<real_t<T>>(text_, "an imaginary part")};
    } else {
      const auto imaginary = read_real<double>(text_, "an imaginary part");
      if (imaginary != 0) text_.refuse<TypeError>("{} cannot hold the imaginary part {}", dtype_of<T>, imaginary);
      return real;
    }
  }

  void check_diagonal(T value) const {
    if (may_lie_on_diagonal(value, info_.symmetry)) return;
    text_.refuse("the diagonal of a {} matrix must be {}", spelling(info_.symmetry),
                 info_.symmetry == io::MatrixSymmetry::hermitian ? "real" : "zero");
  }

  /// A file that lists both triangles would otherwise read as twice its matrix.
  void check_side(int side) {
    if (side_ == -side) {
      text_.refuse("a {} file lists one triangle, but this one has entries on both sides of the diagonal",
                   spelling(info_.symmetry));
    }
    side_ = side;
  }

  [[nodiscard]] T mirrored(T value) const {
    const std::optional<T> image = mirror_image(value, info_.symmetry);
    if (!image) text_.refuse<TypeError>("{} cannot hold the negative of this entry, which faces it", dtype_of<T>);
    return *image;
  }

  TextReader& text_;
  const io::MatrixMarketInfo& info_;
  std::int64_t rows_;
  std::int64_t columns_;
  Place next_;
  /// 1 if the entries so far lie below the diagonal, and -1 if above.
  int side_ = 0;
};

}  // namespace tenspan::detail
