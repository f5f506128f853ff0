#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tenspan/io/text/source.hpp"

namespace tenspan::detail {

constexpr bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
constexpr bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

/// A cursor that moves through a text file's lines. The whole of the current line is in memory, with its ending and
/// then `padding` readable bytes, so that a parser needs no test for the end of the buffer.
class TextReader {
 public:
  static constexpr std::size_t padding = 16;

  /// Comments run from the letter `comment` to the end of the line.
  TextReader(const TextInput& input, char comment, std::size_t longest_line)
      : source_(input),
        buffer_(std::min<std::uint64_t>({source_.likely_size() + 1, fits_in_cache, longest_line}) + padding),
        longest_line_(longest_line),
        comment_(comment) {}

  [[nodiscard]] const TextSource& source() const { return source_; }
  [[nodiscard]] const std::string& context() const { return source_.context(); }
  /// About what part of the file lies before the cursor, from 0 to 1.
  [[nodiscard]] double progress() const { return source_.progress(static_cast<std::uint64_t>(filled_ - cursor_)); }

  /// The line that was entered last, counted from 1.
  [[nodiscard]] std::int64_t line() const { return line_; }

  /// A place at or after the end of the line, up to which a parser may read.
  [[nodiscard]] const char* limit() const { return lines_end_; }
  [[nodiscard]] const char* cursor() const { return cursor_; }
  /// Moves within the line.
  void move_to(const char* place) { cursor_ = place; }

  void rewind() {
    source_.rewind();
    cursor_ = lines_end_ = filled_ = buffer_.data();
    line_ = 0;
  }

  /// Enters the line that starts at the cursor, even an empty one. False at the end of the file.
  bool enter_line() {
    if (cursor_ == lines_end_ && !refill()) return false;
    ++line_;
    return true;
  }

  /// Goes from the start of a line to the next word, which may begin a comment. False at the end of the file.
  bool next_line() {
    for (; enter_line(); pass_line_end()) {
      if (!is_line_end(*skip_blanks())) return true;
    }
    return false;
  }

  /// The same, passing over comments.
  bool next_data_line() {
    for (; next_line(); rest_of_line()) {
      if (*cursor_ != comment_) return true;
    }
    return false;
  }

  /// Goes to the start of the next line, if only blanks and a comment are left of this one.
  bool leave_line() {
    if (is_line_end(*skip_blanks())) {
      pass_line_end();
      return true;
    }
    if (*cursor_ != comment_) return false;
    rest_of_line();
    return true;
  }

  /// The same, but throws FileError if anything else is left.
  void end_line() {
    if (!leave_line()) refuse_word("the end of the line");
  }

  /// Goes to the start of the next line, and gives what it passed, which is valid until `next_line`.
  std::string_view rest_of_line() {
    const std::string_view rest(cursor_, std::find_if(cursor_, lines_end_, is_line_end));
    cursor_ += rest.size();
    pass_line_end();
    return rest;
  }

  /// Goes past all the whole lines that are in memory, without counting them, and gives them. They are at least one,
  /// unless the file has ended.
  std::string_view take_lines() {
    if (cursor_ == lines_end_) refill();
    return {std::exchange(cursor_, lines_end_), lines_end_};
  }

  const char* skip_blanks() {
    const char* place = cursor_;
    while (is_blank(*place)) ++place;
    return cursor_ = place;
  }

  /// The letters from the cursor to the next blank.
  [[nodiscard]] std::string_view word() const {
    return {cursor_, std::find_if(cursor_, lines_end_, [](char next) { return is_blank(next) || is_line_end(next); })};
  }

  /// Throws an error that names the file and the line.
  template <class Kind = FileError, class... Values>
  [[noreturn, gnu::cold, gnu::noinline]] void refuse(const char* pattern, const Values&... values) const {
    fail<Kind>("{}, line {}: {}", context(), std::max<std::int64_t>(line_, 1), fill_in(pattern, values...));
  }

  /// Throws FileError because the word at the cursor is not what was expected.
  [[noreturn, gnu::cold, gnu::noinline]] void refuse_word(const char* expected) const {
    if (is_line_end(*cursor_)) refuse("expected {}, but the line ends", expected);
    const std::string_view found = word();
    if (found.empty()) refuse("expected {}, but found a blank", expected);
    const bool is_plain = std::all_of(found.begin(), found.end(), [](char next) { return next >= ' ' && next <= '~'; });
    refuse("expected {}, but found '{}'{}", expected, excerpt(found, 40),
           is_plain ? "" : ", where ? stands for a byte that is not printable ASCII");
  }

 private:
  static constexpr std::size_t fits_in_cache = std::size_t{128} << 10;

  void pass_line_end() { cursor_ += cursor_[0] == '\r' && cursor_[1] == '\n' ? 2 : 1; }

  /// Replaces the lines that have been read with at least one more, if there is one.
  [[gnu::noinline]] bool refill() {
    auto filled = static_cast<std::size_t>(filled_ - lines_end_);
    std::char_traits<char>::move(buffer_.data(), lines_end_, filled);
    std::size_t whole = 0;
    while (true) {
      const std::size_t capacity = buffer_.size() - padding;
      filled += source_.read({buffer_.data() + filled, capacity - filled});
      if (filled < capacity) {
        if (filled > 0 && buffer_[filled - 1] != '\n') buffer_[filled++] = '\n';
        whole = filled;
        break;
      }
      whole = length_of_whole_lines({buffer_.data(), filled});
      if (whole > 0) break;
      grow();
    }
    cursor_ = buffer_.data();
    lines_end_ = cursor_ + whole;
    filled_ = cursor_ + filled;
    return whole > 0;
  }

  static std::size_t length_of_whole_lines(std::string_view text) {
    // Its line feed may be yet to come.
    if (text.ends_with('\r')) text.remove_suffix(1);
    return static_cast<std::size_t>(std::find_if(text.rbegin(), text.rend(), is_line_end).base() - text.begin());
  }

  void grow() {
    const std::size_t capacity = buffer_.size() - padding;
    if (capacity >= longest_line_) {
      ++line_;
      refuse("the line is longer than the limit of {} letters", longest_line_);
    }
    buffer_.resize(std::min(2 * capacity, longest_line_) + padding);
  }

  TextSource source_;
  std::vector<char> buffer_;
  const char* cursor_ = buffer_.data();
  const char* lines_end_ = cursor_;
  const char* filled_ = cursor_;
  std::size_t longest_line_;
  std::int64_t line_ = 0;
  char comment_;
};

}  // namespace tenspan::detail
