#pragma once

// Gathers what a LIBSVM parser reads into tensors.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "tenspan/io/arrays/sparse_file.hpp"
#include "tenspan/io/libsvm/parser.hpp"
#include "tenspan/io/text/growing_array.hpp"

namespace tenspan {
namespace io {

/// Rows of a LIBSVM file.
template <Element T, SparseIndex Index = std::int32_t, class Labels = Tensor<T>>
struct LibsvmData {
  static_assert(!detail::Complex<std::remove_const_t<T>>, "a LIBSVM file holds real numbers");

  /// One row for each line of data.
  Tensor<T, Csr<Host, Index>> features;
  /// One for each row.
  Labels labels;
  /// One for each row, if the file has them.
  std::optional<Tensor<std::int64_t>> query_ids;
  /// The index that the file gives its first column, 0 or 1.
  std::int64_t base = 1;
};

/// Rows that each have a list of labels. `labels` has a column for each class, and a one where a row lists it.
template <Element T, SparseIndex Index = std::int32_t>
using LibsvmMultilabelData = LibsvmData<T, Index, Tensor<T, Csr<Host, Index>>>;

}  // namespace io

namespace detail::inline TENSPAN_BUILD {

/// The labels of rows that each have one.
template <class T>
class SingleLabels {
 public:
  static constexpr LabelKind kind = LabelKind::single;

  explicit SingleLabels(LibsvmParser& parser) : parser_(parser) {}

  void read() { labels_.append(parser_.read_label<T>()); }
  Tensor<T> release() { return labels_.release(); }

 private:
  LibsvmParser& parser_;
  GrowingArray<T> labels_{parser_.text().context().c_str()};
};

/// The labels of rows that each have a list.
template <class T, class Index>
class LabelLists {
 public:
  static constexpr LabelKind kind = LabelKind::list;

  explicit LabelLists(LibsvmParser& parser) : parser_(parser) { offsets_.append(0); }

  void read() {
    row_.clear();
    parser_.read_classes([&](std::int64_t label) { row_.push_back(static_cast<Index>(label)); });
    std::sort(row_.begin(), row_.end());
    std::for_each(row_.begin(), std::unique(row_.begin(), row_.end()), [&](Index label) { classes_.append(label); });
    check_index_holds<Index>(parser_.text(), classes_.size(), "labels");
    offsets_.append(static_cast<Index>(classes_.size()));
  }

  Tensor<T, Csr<Host, Index>> release() {
    const Shape shape{offsets_.size() - 1, parser_.classes()};
    Tensor<T> ones = allocate_tensor<T, Host>(context_, {classes_.size()}, default_device);
    std::fill_n(ones.data(), ones.size(), T{1});
    return csr(shape, offsets_.release(), classes_.release(), std::move(ones));
  }

 private:
  LibsvmParser& parser_;
  const char* context_ = parser_.text().context().c_str();
  GrowingArray<Index> offsets_{context_};
  GrowingArray<Index> classes_{context_};
  std::vector<Index> row_;
};

/// Reads one batch of rows as `Data`, which is a `LibsvmData`.
template <class Data>
class LibsvmRows;

template <class Given, class Index, class Labels>
class LibsvmRows<io::LibsvmData<Given, Index, Labels>> {
  using T = std::remove_const_t<Given>;
  using LabelRows = std::conditional_t<SparseOperand<Labels>, LabelLists<T, Index>, SingleLabels<T>>;

 public:
  /// A parser that suits these rows.
  [[gnu::noinline]] static LibsvmParser open(const TextInput& input, const io::LibsvmLoadOptions& options) {
    return {input, options, LabelRows::kind, std::numeric_limits<Index>::max()};
  }

  /// The next rows, up to `most`. `rows_before` have been read already.
  [[gnu::noinline]] static io::LibsvmData<Given, Index, Labels> read(LibsvmParser& parser, std::int64_t rows_before,
                                                                     std::int64_t most) {
    LibsvmRows rows(parser);
    while (rows.count() < most && parser.next_row()) rows.read_row();
    io::LibsvmData<Given, Index, Labels> data{rows.features(rows_before), rows.labels_.release(), {}, parser.base()};
    if (rows.query_ids_.size() > 0) data.query_ids = rows.query_ids_.release();
    return data;
  }

  /// The same where later rows follow, and must count from the same base.
  [[gnu::noinline]] static io::LibsvmData<Given, Index, Labels> read_batch(LibsvmParser& parser,
                                                                           std::int64_t rows_before,
                                                                           std::int64_t most) {
    parser.settle_base();
    return read(parser, rows_before, most);
  }

 private:
  explicit LibsvmRows(LibsvmParser& parser) : parser_(parser) { offsets_.append(0); }

  [[nodiscard]] std::int64_t count() const { return offsets_.size() - 1; }

  void read_row() {
    labels_.read();
    if (const std::optional<std::int64_t> query_id = parser_.read_query_id()) query_ids_.append(*query_id);
    std::int64_t previous = -1;
    parser_.read_features<T>([&](std::int64_t index, T value) {
      if (index <= std::exchange(previous, index)) is_sorted_ = false;
      columns_.append(static_cast<Index>(index - first_base_));
      values_.append(value);
    });
    check_index_holds<Index>(parser_.text(), values_.size(), "entries");
    offsets_.append(static_cast<Index>(values_.size()));
    check_index_holds<Index>(parser_.text(), count(), "rows");
  }

  Tensor<T, Csr<Host, Index>> features(std::int64_t rows_before) {
    if (parser_.base() != first_base_) {
      for (Index& column : columns_.span()) ++column;
    }
    const Shape shape{count(), parser_.width()};
    if (is_sorted_)
      return assemble<Format::csr, T, Host, Index>({shape, offsets_.release(), columns_.release(), values_.release()});
    return merge_rows(parser_.text().context(), shape, rows_before, offsets_.release(), columns_.release(),
                      values_.release(), ValueKind::real);
  }

  LibsvmParser& parser_;
  const char* context_ = parser_.text().context().c_str();
  GrowingArray<Index> offsets_{context_};
  /// Counted from `first_base_`, though the last row of a file may show that its base is lower.
  GrowingArray<Index> columns_{context_};
  GrowingArray<T> values_{context_};
  LabelRows labels_{parser_};
  GrowingArray<std::int64_t> query_ids_{context_};
  std::int64_t first_base_ = parser_.base();
  bool is_sorted_ = true;
};

TENSPAN_INSTANCE(class LibsvmRows<io::LibsvmData<float>>);
TENSPAN_INSTANCE(class LibsvmRows<io::LibsvmData<double>>);

}  // namespace detail::inline TENSPAN_BUILD
}  // namespace tenspan
