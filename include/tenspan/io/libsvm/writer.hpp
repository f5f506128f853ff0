#pragma once

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "tenspan/io/arrays/sparse_file.hpp"
#include "tenspan/io/compression/linked_codecs.hpp"
#include "tenspan/io/libsvm/parser.hpp"
#include "tenspan/io/text/writer.hpp"

namespace tenspan {
namespace io {

/// How `save_libsvm` writes.
struct LibsvmSaveOptions {
  /// The index of the first column, 0 or 1.
  std::int64_t base = 1;
  /// One for each row.
  std::optional<Tensor<const std::int64_t>> query_ids{};
};

}  // namespace io

namespace detail {

inline void check_one_for_each_row(const std::string& context, const char* what, const Shape& shape,
                                   std::int64_t rows) {
  if (shape != Shape{rows}) fail<ShapeError>("{}: {} rows cannot have {} of shape {}", context, rows, what, shape);
}

/// A large whole label gets all its digits: the fewest that identify it in its own type would spell another number.
template <class T>
void write_label(TextWriter& file, T label) {
  constexpr std::uint64_t first_gap_of_float = std::uint64_t{1} << 24;
  const std::optional<WholeNumber> number = whole_number_of(label);
  if (!number || number->magnitude < first_gap_of_float) return file.write(label);
  file.write(number->negative ? "-" : "", number->magnitude);
}

/// Writes the columns of the ones in a row of `labels`, and says whether there were any. Throws ValueError if the row
/// has anything but zeros and ones.
template <class Rows>
bool write_classes(TextWriter& file, const std::string& context, const Rows& labels, std::int64_t row) {
  const char* separator = "";
  labels.for_each_in(row, [&]<class T>(std::int64_t column, T value) {
    if (value == T{0}) return;
    if (value != T{1}) fail<ValueError>("{}: the label at ({}, {}) is neither 0 nor 1", context, row, column);
    file.write(std::exchange(separator, ","), column);
  });
  return *separator != '\0';
}

inline namespace TENSPAN_BUILD {

template <class Features>
void check_libsvm_features(const char* op, const std::string& context, const Features& features,
                           const io::LibsvmSaveOptions& options) {
  static_assert(!Complex<element_t<Features>>, "a LIBSVM file holds real numbers");
  check_libsvm_base(op, options.base);
  check_is_matrix(context, features.shape());
  if (options.query_ids) check_one_for_each_row(context, "query ids", options.query_ids->shape(), features.extent(0));
}

/// Writes each row after `write_labels(row)`, which says whether it wrote anything, and completes the file.
template <class Features, class WriteLabels>
void write_libsvm_rows(TextWriter& file, const Features& features, const io::LibsvmSaveOptions& options,
                       WriteLabels write_labels) {
  const auto rows = host_rows(features);
  if (options.base == 0 && !rows.has_column(0)) file.write(base_zero_comment, '\n');
  for (std::int64_t row = 0; row < features.extent(0); ++row) {
    bool is_empty = !write_labels(row) && !options.query_ids;
    if (options.query_ids) file.write(" qid:", (*options.query_ids)(row));
    rows.for_each_in(row, [&](std::int64_t column, auto value) {
      file.write(' ', column + options.base, ':', value);
      is_empty = false;
    });
    file.write(is_empty ? " \n" : "\n");
  }
  file.commit();
}

}  // namespace TENSPAN_BUILD
}  // namespace detail

namespace io::inline TENSPAN_BUILD::inline TENSPAN_CODECS {

/// Writes the stored entries of a sparse matrix, or the non-zero elements of a dense one, with a label for each row.
/// Numbers read back exactly, but the format has no place for the width. The file replaces `path` only once it is
/// complete, and is compressed if that ends in .gz, .bz2 or .xz. Throws ShapeError if the shapes do not fit, and
/// FileError if writing fails.
template <class Features, DenseOperand Labels>
  requires(SparseOperand<Features> || DenseOperand<Features>)
void save_libsvm(const std::filesystem::path& path, const Features& features, const Labels& labels,
                 const LibsvmSaveOptions& options = {}) {
  static_assert(!detail::Complex<element_t<Labels>>, "a LIBSVM file holds real numbers");
  const std::string context = detail::file_context("save_libsvm", path);
  detail::check_libsvm_features("save_libsvm", context, features, options);
  detail::check_one_for_each_row(context, "labels", labels.shape(), features.extent(0));
  const auto host_labels = detail::contiguous_on_host(labels);
  detail::TextWriter file("save_libsvm", path, detail::linked_codecs);
  detail::write_libsvm_rows(file, features, options, [&](std::int64_t row) {
    detail::write_label(file, detail::value_of(host_labels.data() + row));
    return true;
  });
}

/// The same with a list of labels for each row: the columns in which a sparse or dense matrix has ones. Throws
/// ValueError if that holds anything but zeros and ones.
template <class Features, class Labels>
  requires((SparseOperand<Features> || DenseOperand<Features>) && (SparseOperand<Labels> || DenseOperand<Labels>))
void save_libsvm_multilabel(const std::filesystem::path& path, const Features& features, const Labels& labels,
                            const LibsvmSaveOptions& options = {}) {
  const std::string context = detail::file_context("save_libsvm_multilabel", path);
  detail::check_libsvm_features("save_libsvm_multilabel", context, features, options);
  if (labels.rank() != 2 || labels.extent(0) != features.extent(0))
    detail::fail<ShapeError>("{}: {} rows cannot have labels of shape {}", context, features.extent(0), labels.shape());
  const auto classes = detail::host_rows(labels);
  detail::TextWriter file("save_libsvm_multilabel", path, detail::linked_codecs);
  detail::write_libsvm_rows(file, features, options,
                            [&](std::int64_t row) { return detail::write_classes(file, context, classes, row); });
}

}  // namespace io::inline TENSPAN_BUILD::inline TENSPAN_CODECS
}  // namespace tenspan
