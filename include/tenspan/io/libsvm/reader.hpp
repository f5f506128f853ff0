#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <limits>
#include <optional>

#include "tenspan/io/compression/linked_codecs.hpp"
#include "tenspan/io/libsvm/rows.hpp"

namespace tenspan {
namespace io {

/// The sizes of a whole LIBSVM file.
struct LibsvmInfo {
  /// The lines of data.
  std::int64_t rows = 0;
  /// The width that was stated, or else the least that holds every index.
  std::int64_t width = 0;
  /// The features that the rows list, repeats included.
  std::int64_t entries = 0;
  /// The index of the first column, 0 or 1.
  std::int64_t base = 1;
  /// For lists of labels, the number of classes that was stated, or else the least that holds every label.
  std::int64_t classes = 0;
};

}  // namespace io

namespace detail {

inline namespace TENSPAN_BUILD {

/// Reads a whole file, with its values as `T`, and keeps only the sizes.
template <class T = double>
io::LibsvmInfo survey_libsvm(const TextInput& input, const io::LibsvmLoadOptions& options, LabelKind labels) {
  LibsvmParser parser(input, options, labels, std::numeric_limits<std::int64_t>::max());
  std::int64_t rows = 0;
  std::int64_t entries = 0;
  for (; parser.next_row(); ++rows) {
    labels == LabelKind::single ? parser.skip_label() : parser.read_classes([](std::int64_t /*label*/) {});
    parser.read_query_id();
    parser.read_features<T>([&](std::int64_t /*index*/, T /*value*/) { ++entries; });
  }
  return {rows, parser.width(), entries, parser.base(), parser.classes()};
}

TENSPAN_FUNCTION_INSTANCE(survey_libsvm<double>);

template <class Data>
Data load_libsvm_file(const TextInput& input, const io::LibsvmLoadOptions& options) {
  LibsvmParser parser = LibsvmRows<Data>::open(input, options);
  return LibsvmRows<Data>::read(parser, 0, std::numeric_limits<std::int64_t>::max());
}

}  // namespace TENSPAN_BUILD
}  // namespace detail

namespace io::inline TENSPAN_BUILD::inline TENSPAN_CODECS {

/// Reads all of a LIBSVM file, in bounded memory, to find its sizes and its base. Throws FileError if it is unreadable
/// or malformed, and TypeError for a number that is too large for `double`.
inline LibsvmInfo libsvm_info(const std::filesystem::path& path, const LibsvmLoadOptions& options = {}) {
  return detail::survey_libsvm({"libsvm_info", path, detail::linked_codecs}, options, detail::LabelKind::single);
}

/// The same for a file with lists of labels.
inline LibsvmInfo libsvm_multilabel_info(const std::filesystem::path& path, const LibsvmLoadOptions& options = {}) {
  return detail::survey_libsvm({"libsvm_multilabel_info", path, detail::linked_codecs}, options,
                               detail::LabelKind::list);
}

/// Reads a LIBSVM file. A row's indices may come in any order, and repeats add up. Throws FileError if the file is
/// unreadable or malformed, TypeError for a value or label that `T` cannot hold, and ShapeError if `Index` is too
/// narrow.
template <Element T, SparseIndex Index = std::int32_t>
LibsvmData<T, Index> load_libsvm(const std::filesystem::path& path, const LibsvmLoadOptions& options = {}) {
  const detail::TextInput input{"load_libsvm", path, detail::linked_codecs, options.inflated_bytes};
  return detail::load_libsvm_file<LibsvmData<T, Index>>(input, options);
}

/// The same for a file in which each row has a list of classes, such as `1,3`, or none. They count from 0.
template <Element T, SparseIndex Index = std::int32_t>
LibsvmMultilabelData<T, Index> load_libsvm_multilabel(const std::filesystem::path& path,
                                                      const LibsvmLoadOptions& options = {}) {
  const detail::TextInput input{"load_libsvm_multilabel", path, detail::linked_codecs, options.inflated_bytes};
  return detail::load_libsvm_file<LibsvmMultilabelData<T, Index>>(input, options);
}

/// Reads a LIBSVM file in batches, and holds no more of it than a buffer for its longest line. Unless the options give
/// the base, the first batch waits for a search of the file for an index 0, so that all batches count alike.
template <Element T, SparseIndex Index = std::int32_t, class Labels = Tensor<T>>
class LibsvmReader {
 public:
  /// What `next` gives.
  using Batch = LibsvmData<T, Index, Labels>;

  /// Throws ValueError unless the options give the width, and for lists of labels the classes, so that every batch and
  /// shard has the same.
  LibsvmReader(const std::filesystem::path& path, const LibsvmLoadOptions& options)
      : parser_(detail::LibsvmRows<Batch>::open({"LibsvmReader", path, detail::linked_codecs}, options)) {
    if (!options.width) detail::fail<ValueError>("LibsvmReader: the width must be given; libsvm_info finds a file's");
    if (SparseOperand<Labels> && !options.classes)
      detail::fail<ValueError>("LibsvmReader: the classes must be given; libsvm_multilabel_info finds a file's");
  }

  /// The next `rows` rows, or the fewer that remain, in memory of their own; nothing after the last. Throws as
  /// `load_libsvm` does, and after that throws the same until `rewind`.
  std::optional<Batch> next(std::int64_t rows) {
    if (rows < 1) detail::fail<ValueError>("LibsvmReader: a batch needs at least one row, not {}", rows);
    if (failure_) std::rethrow_exception(failure_);
    try {
      Batch batch = detail::LibsvmRows<Batch>::read_batch(parser_, rows_read_, rows);
      rows_read_ += batch.features.extent(0);
      progress_ = std::max(progress_, parser_.text().progress());
      if (batch.features.extent(0) == 0) return std::nullopt;
      return batch;
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
  }

  /// Goes back to the first row.
  void rewind() {
    parser_.rewind();
    rows_read_ = 0;
    progress_ = parser_.text().progress();
    failure_ = nullptr;
  }

  /// The part of the file's length that has been read, from 0 to 1. For a compressed file it is an estimate.
  [[nodiscard]] double progress() const { return progress_; }

 private:
  detail::LibsvmParser parser_;
  std::int64_t rows_read_ = 0;
  double progress_ = parser_.text().progress();
  std::exception_ptr failure_;
};

/// Reads a file with lists of labels in batches.
template <Element T, SparseIndex Index = std::int32_t>
using LibsvmMultilabelReader = LibsvmReader<T, Index, Tensor<T, Csr<Host, Index>>>;

}  // namespace io::inline TENSPAN_BUILD::inline TENSPAN_CODECS
}  // namespace tenspan
