#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "tenspan/io/text/read_number.hpp"

namespace tenspan {
namespace io {

/// What a LIBSVM file does not say of itself.
struct LibsvmLoadOptions {
  /// The index of the first column, 0 or 1. Without it, that is 0 if the file has an index 0 anywhere, or
  /// scikit-learn's comment that says so, and else 1.
  std::optional<std::int64_t> base{};
  /// The number of columns. Without it, a whole file is as wide as its largest index needs.
  std::optional<std::int64_t> width{};
  /// The most letters in a line, with its ending.
  std::int64_t longest_line = std::int64_t{64} << 20;
  /// For lists of labels, the number of classes. Without it, a whole file has as many as its largest label needs.
  std::optional<std::int64_t> classes{};
  /// The most that a compressed file may grow to if it is loaded whole.
  std::int64_t inflated_bytes = std::int64_t{16} << 30;
};

}  // namespace io

namespace detail {

inline void check_libsvm_base(const char* op, std::int64_t base) {
  if (base != 0 && base != 1) fail<ValueError>("{}: the base must be 0 or 1, not {}", op, base);
}

inline TextReader open_libsvm(const TextInput& input, const io::LibsvmLoadOptions& options) {
  const char* op = input.op;
  check_libsvm_base(op, options.base.value_or(1));
  if (options.width.value_or(0) < 0) fail<ValueError>("{}: the width {} is negative", op, *options.width);
  if (options.classes.value_or(0) < 0)
    fail<ValueError>("{}: the number of classes, {}, is negative", op, *options.classes);
  if (options.longest_line < 1) fail<ValueError>("{}: longest_line must be positive, not {}", op, options.longest_line);
  return {input, '#', static_cast<std::size_t>(options.longest_line)};
}

/// Whether a line has a feature whose index is 0. Nothing else in it is looked at.
inline bool has_index_zero(std::string_view line) {
  line = line.substr(0, line.find('#'));
  for (std::size_t colon = line.find(':'); colon != std::string_view::npos; colon = line.find(':', colon + 1)) {
    const std::size_t before = line.substr(0, colon).find_last_not_of("0+-.eEdD");
    const std::size_t first = before == std::string_view::npos ? 0 : before + 1;
    const bool starts_word = first == 0 || is_blank(line[before]);
    if (starts_word && line.substr(first, colon - first).find('0') != std::string_view::npos) return true;
  }
  return false;
}

/// The comment by which scikit-learn says that a file counts from 0.
inline constexpr std::string_view base_zero_comment = "# Column indices are zero-based";

/// Whether each row of a LIBSVM file has one label, or a list of classes.
enum class LabelKind : std::uint8_t { single, list };

/// Reads the lines of a LIBSVM file: `label qid:id index:value ... # comment`. After `next_row` come the label or the
/// classes, the query id and the features, in that order.
class LibsvmParser {
 public:
  /// No column or class may need a width above `widest`.
  LibsvmParser(const TextInput& input, const io::LibsvmLoadOptions& options, LabelKind labels, std::int64_t widest)
      : text_(open_libsvm(input, options)),
        labels_(labels),
        base_(options.base.value_or(1)),
        is_base_settled_(options.base.has_value()),
        stated_width_(options.width),
        stated_classes_(options.classes),
        widest_(options.width.value_or(widest)),
        most_classes_(options.classes.value_or(widest)) {
    if (widest_ > widest) fail<ShapeError>("{}: the width {} overflows the indices; ask for int64", input.op, widest_);
    if (most_classes_ > widest)
      fail<ShapeError>("{}: {} classes overflow the indices; ask for int64", input.op, most_classes_);
    if (options.classes && labels == LabelKind::single)
      fail<ValueError>("{}: the option classes is only for lists of labels", input.op);
  }

  [[nodiscard]] const TextReader& text() const { return text_; }
  /// Unless it is settled, this falls from 1 to 0 when an index 0 is read.
  [[nodiscard]] std::int64_t base() const { return base_; }
  /// The stated width, or the least that the rows so far need.
  [[nodiscard]] std::int64_t width() const {
    return stated_width_.value_or(std::max<std::int64_t>(highest_index_ - base_ + 1, 0));
  }
  /// Likewise for the classes.
  [[nodiscard]] std::int64_t classes() const { return stated_classes_.value_or(highest_class_ + 1); }

  void rewind() {
    text_.rewind();
    highest_index_ = highest_class_ = -1;
  }

  /// Unless the base is known, searches the whole file for an index 0. The cursor must be at the start, and stays
  /// there.
  void settle_base() {
    if (is_base_settled_) return;
    while (base_ == 1 && text_.next_line()) {
      const std::string_view line = text_.rest_of_line();
      if (line.starts_with(base_zero_comment) || has_index_zero(line)) base_ = 0;
    }
    is_base_settled_ = true;
    rewind();
  }

  /// False at the end of the file.
  bool next_row() {
    while (text_.enter_line()) {
      if (is_at_empty_row()) return true;
      if (*text_.skip_blanks() == '#') {
        heed_comment();
      } else if (!text_.leave_line()) {
        return true;
      }
    }
    return false;
  }

  /// Throws TypeError if `T` cannot hold it, or would round a whole number.
  template <class T>
  T read_label() {
    check_one_label();
    return read_label_value<T>(text_, "a label");
  }

  /// Passes over any real number.
  void skip_label() {
    check_one_label();
    read_real<double>(text_, "a label");
  }

  /// Calls `take(label)` for each of a list, which may be empty.
  template <class Take>
  void read_classes(Take take) {
    std::string_view list = number_at(text_.skip_blanks());
    if (list.empty() || text_.cursor()[list.size()] == ':') return;
    for (bool has_more = true; has_more;) {
      const std::string_view word = list.substr(0, list.find(','));
      text_.move_to(std::to_address(word.begin()));
      take(read_class(word));
      has_more = word.size() < list.size();
      if (has_more) list.remove_prefix(word.size() + 1);
    }
  }

  std::optional<std::int64_t> read_query_id() {
    constexpr std::string_view prefix = "qid:";
    const bool is_given = is_spelled({text_.skip_blanks(), prefix.size()}, prefix);
    if (has_query_ids_ == !is_given) text_.refuse("either every row has a qid after its label, or none");
    has_query_ids_ = is_given;
    if (!is_given) return std::nullopt;
    text_.move_to(text_.cursor() + prefix.size());
    return read_integer(text_, "a qid");
  }

  /// Calls `take(index, value)` for each, with the index as the file has it.
  template <class T, class Take>
  [[gnu::flatten]] void read_features(Take take) {
    while (!text_.leave_line()) {
      const std::int64_t index = read_index();
      take(index, read_real<T>(text_, "a value"));
    }
  }

 private:
  /// scikit-learn writes a row with no labels and no features as one space.
  [[nodiscard]] bool is_at_empty_row() const {
    return labels_ == LabelKind::list && has_query_ids_ != true && text_.cursor()[0] == ' ' &&
           is_line_end(text_.cursor()[1]);
  }

  void heed_comment() {
    if (!text_.rest_of_line().starts_with(base_zero_comment) || is_base_settled_) return;
    base_ = 0;
    if (highest_index_ >= widest_) refuse_highest_index();
  }

  void check_one_label() const {
    const std::string_view label = number_at(text_.cursor());
    if (label.find(',') != std::string_view::npos) {
      text_.refuse(
          "expected one label, but found '{}'; for lists of labels use load_libsvm_multilabel, and for a fraction "
          "write a point",
          excerpt(label, 40));
    }
    if (text_.cursor()[label.size()] == ':') {
      text_.refuse(
          "the line has no label before '{}'; for lists of labels, which may be empty, use load_libsvm_multilabel",
          excerpt(text_.word()));
    }
  }

  std::int64_t read_class(std::string_view word) {
    std::int64_t label = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), label);
    if (error == std::errc() && end == word.data() + word.size()) {
      text_.move_to(end);
    } else {
      label = read_whole_word<std::int64_t, FileError, FileError>(text_, word, "a label");
    }
    if (label < 0) text_.refuse("label {} is negative, but those in lists count classes from 0", label);
    if (label >= most_classes_) {
      if (stated_classes_) text_.refuse("label {} is beyond the {} classes, counting from 0", label, most_classes_);
      refuse_overflow("label", label, most_classes_);
    }
    highest_class_ = std::max(highest_class_, label);
    return label;
  }

  /// Moves past the colon.
  TENSPAN_INLINE std::int64_t read_index() {
    const char* first = text_.cursor();
    const std::int64_t index = read_integer(text_, "an index");
    if (*text_.cursor() != ':') {
      text_.move_to(first);
      text_.refuse_word("index:value");
    }
    text_.move_to(text_.cursor() + 1);
    highest_index_ = std::max(highest_index_, index);
    if (index < base_) lower_base(index);
    if (highest_index_ - base_ >= widest_) refuse_highest_index();
    return index;
  }

  [[gnu::cold, gnu::noinline]] void lower_base(std::int64_t index) {
    if (index < 0) text_.refuse("index {} is negative", index);
    if (is_base_settled_) text_.refuse("index 0 is below the base; if the file counts from 0, set base to 0");
    base_ = 0;
  }

  [[noreturn, gnu::cold]] void refuse_highest_index() const {
    if (stated_width_)
      text_.refuse("index {} is beyond the width {}, counting from {}", highest_index_, widest_, base_);
    refuse_overflow("index", highest_index_, widest_);
  }

  [[noreturn, gnu::cold]] void refuse_overflow(const char* what, std::int64_t number, std::int64_t widest) const {
    const bool is_narrow = widest < std::numeric_limits<std::int64_t>::max();
    text_.refuse<ShapeError>("{} {} overflows the indices{}", what, number, is_narrow ? "; ask for int64" : "");
  }

  TextReader text_;
  LabelKind labels_;
  std::int64_t base_;
  bool is_base_settled_;
  std::optional<std::int64_t> stated_width_;
  std::optional<std::int64_t> stated_classes_;
  std::int64_t widest_;
  std::int64_t most_classes_;
  std::int64_t highest_index_ = -1;
  std::int64_t highest_class_ = -1;
  /// Settled by the first row.
  std::optional<bool> has_query_ids_;
};

}  // namespace detail
}  // namespace tenspan
