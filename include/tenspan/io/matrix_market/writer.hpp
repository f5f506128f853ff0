#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "tenspan/io/arrays/sparse_file.hpp"
#include "tenspan/io/compression/linked_codecs.hpp"
#include "tenspan/io/matrix_market/symmetry.hpp"
#include "tenspan/io/text/writer.hpp"

namespace tenspan {
namespace io {

/// How `save_matrix_market` writes.
struct MatrixMarketSaveOptions {
  /// By default, that of the element type. Another must hold every value, except that a pattern drops them.
  std::optional<MatrixField> field{};
  /// By default, the first that reads back as the very same entries. The matrix must have one that is given.
  std::optional<MatrixSymmetry> symmetry{};
  /// Lines for the top of the file.
  std::string comment{};
};

}  // namespace io

namespace detail {

/// A dense matrix on the host, with the members of `HostEntries`, in the order of an array file.
template <class T>
struct HostColumns {
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::int64_t column = 0; column < elements.extent(1) && !elements.empty(); ++column) {
      for (std::int64_t row = 0; row < elements.extent(0); ++row) visit(row, column, value_of(find(row, column)));
    }
  }

  [[nodiscard]] const T* find(std::int64_t row, std::int64_t column) const {
    return elements.data() + row * elements.strides()[0] + column * elements.strides()[1];
  }

  Tensor<const T> elements;
};

template <class T>
constexpr io::MatrixField field_of() {
  return Complex<T> ? io::MatrixField::complex : (Exact<T> ? io::MatrixField::integer : io::MatrixField::real);
}

template <class T>
bool field_holds(io::MatrixField field, T value) {
  if (Exact<T> || field == io::MatrixField::complex || field == io::MatrixField::pattern) return true;
  const auto [real, imaginary] = real_and_imaginary(value);
  if (static_cast<double>(imaginary) != 0) return false;
  const auto wide = static_cast<double>(real);
  return field == io::MatrixField::real || (std::abs(wide) < 0x1p63 && std::trunc(wide) == wide);
}

/// Whether the format allows a field and a symmetry together.
inline bool go_together(io::MatrixField field, io::MatrixSymmetry symmetry) {
  if (symmetry == io::MatrixSymmetry::hermitian) return field == io::MatrixField::complex;
  return symmetry != io::MatrixSymmetry::skew_symmetric || field != io::MatrixField::pattern;
}

inline void write_comment_lines(TextWriter& file, std::string_view comment) {
  for (bool more = !comment.empty(); more;) {
    const std::string_view line = comment.substr(0, comment.find_first_of("\r\n"));
    file.write('%', line, '\n');
    comment.remove_prefix(line.size());
    more = !comment.empty();
    if (more) comment.remove_prefix(comment.starts_with("\r\n") ? 2 : 1);
  }
}

/// Checks a matrix against the options, and then writes it. `Entries` is `HostEntries` or `HostColumns`.
template <class T, class Entries>
class MatrixMarketWriter {
 public:
  MatrixMarketWriter(const std::string& context, const Entries& entries, const Shape& shape,
                     const io::MatrixMarketSaveOptions& options)
      : context_(context), entries_(entries), shape_(shape), field_(options.field.value_or(field_of<T>())) {
    check_field();
    if (options.symmetry) check_symmetry(*options.symmetry);
    symmetry_ = options.symmetry ? *options.symmetry : detect_symmetry();
  }

  void write(TextWriter& file, std::string_view comment) const {
    const auto format = is_array ? io::MatrixFormat::array : io::MatrixFormat::coordinate;
    file.write("%%MatrixMarket matrix ", spelling(format), ' ', field_name(), ' ', spelling(symmetry_), '\n');
    write_comment_lines(file, comment);
    file.write(shape_[0], ' ', shape_[1]);
    if (!is_array) file.write(' ', count_listed());
    file.write('\n');
    entries_.for_each([&](std::int64_t row, std::int64_t column, T value) {
      if (is_listed(row, column)) write_entry(file, row, column, value);
    });
  }

 private:
  static constexpr bool is_array = std::same_as<Entries, HostColumns<T>>;

  struct Place {
    std::int64_t row;
    std::int64_t column;
  };

  /// The first entry for which `test(row, column, value)` is false.
  template <class Test>
  [[nodiscard]] std::optional<Place> first_failure(Test test) const {
    std::optional<Place> place;
    entries_.for_each([&](std::int64_t row, std::int64_t column, T value) {
      if (!place && !test(row, column, value)) place = Place{row, column};
    });
    return place;
  }

  void check_field() const {
    if (is_array && field_ == io::MatrixField::pattern)
      fail<ValueError>("{}: a dense matrix cannot be a pattern; convert it with to_csr", context_);
    if (const auto place = first_failure([&](auto, auto, T value) { return field_holds(field_, value); })) {
      fail<ValueError>("{}: the field {} cannot hold the element at ({}, {})", context_, spelling(field_), place->row,
                       place->column);
    }
  }

  /// Whether one triangle gives this entry back. If `exact`, that includes stored zeros and their signs.
  [[nodiscard]] bool survives(std::int64_t row, std::int64_t column, T value, io::MatrixSymmetry symmetry,
                              bool exact) const {
    if (row == column) {
      if (!exact || symmetry != io::MatrixSymmetry::skew_symmetric) return may_lie_on_diagonal(value, symmetry);
      return is_array && is_same_value(value, T{0}, true);
    }
    const T* stored = entries_.find(column, row);
    if (field_ == io::MatrixField::pattern) return stored != nullptr;
    if (stored == nullptr) return !exact && value == T{0};
    const T facing = value_of(stored);
    const std::optional<T> image = mirror_image(row > column ? value : facing, symmetry);
    return image && is_same_value(*image, row > column ? facing : value, exact);
  }

  [[nodiscard]] std::optional<Place> first_asymmetry(io::MatrixSymmetry symmetry, bool exact) const {
    return first_failure(
        [&](std::int64_t row, std::int64_t column, T value) { return survives(row, column, value, symmetry, exact); });
  }

  void check_symmetry(io::MatrixSymmetry symmetry) const {
    if (symmetry == io::MatrixSymmetry::general) return;
    if (!go_together(field_, symmetry))
      fail<ValueError>("{}: a {} file cannot have the field {}", context_, spelling(symmetry), spelling(field_));
    if (shape_[0] != shape_[1])
      fail<ShapeError>("{}: a {} matrix must be square, not {}", context_, spelling(symmetry), shape_);
    if (const std::optional<Place> place = first_asymmetry(symmetry, false))
      fail<ValueError>("{}: the matrix is not {} at ({}, {})", context_, spelling(symmetry), place->row, place->column);
  }

  [[nodiscard]] io::MatrixSymmetry detect_symmetry() const {
    using enum io::MatrixSymmetry;
    for (const io::MatrixSymmetry symmetry : {symmetric, skew_symmetric, hermitian}) {
      if (shape_[0] == shape_[1] && go_together(field_, symmetry) && !first_asymmetry(symmetry, true)) return symmetry;
    }
    return general;
  }

  /// Other readers take an integer for an int64, and know SciPy's name for larger ones.
  [[nodiscard]] std::string_view field_name() const {
    if constexpr (dtype_of<T> == DType::uint64) {
      const auto is_small = [](auto, auto, T value) { return std::in_range<std::int64_t>(value); };
      if (field_ == io::MatrixField::integer && first_failure(is_small)) return "unsigned-integer";
    }
    return spelling(field_);
  }

  [[nodiscard]] bool is_listed(std::int64_t row, std::int64_t column) const {
    return row >= first_listed_row(column, symmetry_);
  }

  [[nodiscard]] std::int64_t count_listed() const {
    std::int64_t count = 0;
    entries_.for_each([&](std::int64_t row, std::int64_t column, T) { count += is_listed(row, column) ? 1 : 0; });
    return count;
  }

  void write_entry(TextWriter& file, std::int64_t row, std::int64_t column, T value) const {
    const auto [real, imaginary] = real_and_imaginary(value);
    if (!is_array) file.write(row + 1, ' ', column + 1);
    if (!is_array && field_ != io::MatrixField::pattern) file.write(' ');
    if (field_ == io::MatrixField::integer && Inexact<T>) {
      file.write(static_cast<std::int64_t>(static_cast<double>(real)));
    } else if (field_ != io::MatrixField::pattern) {
      file.write(real);
    }
    if (field_ == io::MatrixField::complex) file.write(' ', imaginary);
    file.write('\n');
  }

  const std::string& context_;
  const Entries& entries_;
  Shape shape_;
  io::MatrixField field_;
  io::MatrixSymmetry symmetry_ = io::MatrixSymmetry::general;
};

inline namespace TENSPAN_BUILD {

template <class A>
auto host_entries(const A& a) {
  if constexpr (SparseOperand<A>) {
    return HostEntries<element_t<A>, index_t<A>>("save_matrix_market", a);
  } else if constexpr (std::same_as<space_t<A>, Host>) {
    return HostColumns<element_t<A>>{as_tensor(a)};
  } else {
    return HostColumns<element_t<A>>{to<Host>(a)};
  }
}

}  // namespace TENSPAN_BUILD
}  // namespace detail

namespace io::inline TENSPAN_BUILD::inline TENSPAN_CODECS {

/// Writes a sparse matrix in the coordinate format, or a dense one as an array, so that it reads back exactly. The file
/// replaces `path` only once it is complete, and is compressed if that ends in .gz, .bz2 or .xz. Throws ShapeError
/// unless there are two axes, ValueError if the matrix does not have a field or symmetry that is asked for, and
/// FileError if writing fails.
template <class A>
  requires(SparseOperand<A> || DenseOperand<A>)
void save_matrix_market(const std::filesystem::path& path, const A& a, const MatrixMarketSaveOptions& options = {}) {
  const std::string context = detail::file_context("save_matrix_market", path);
  detail::check_is_matrix(context, a.shape());
  auto entries = detail::host_entries(a);
  const detail::MatrixMarketWriter<element_t<A>, decltype(entries)> writer(context, entries, a.shape(), options);
  detail::TextWriter file("save_matrix_market", path, detail::linked_codecs);
  writer.write(file, options.comment);
  file.commit();
}

}  // namespace io::inline TENSPAN_BUILD::inline TENSPAN_CODECS
}  // namespace tenspan
