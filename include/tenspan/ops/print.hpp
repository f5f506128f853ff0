#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "tenspan/core/number_format.hpp"
#include "tenspan/ops/copy.hpp"

namespace tenspan {
namespace detail {

/// Lays out words in nested brackets, and decides which elements a large tensor shows.
class TensorPrinter {
 public:
  explicit TensorPrinter(const Layout& layout) : layout_(layout) {}

  /// Appends the elements to show, in order.
  [[gnu::cold]] void collect(auto& values, const auto* data, std::int64_t axis = 0) const {
    if (axis == layout_.rank()) return values.push_back(value_of(data));
    for (std::int64_t index = 0; index < layout_.shape()[axis]; index = after(axis, index)) {
      collect(values, data + index * layout_.strides()[axis], axis + 1);
    }
  }

  /// The same for a view that the host cannot read: `fetch(view)` copies it, and gets only small parts.
  template <class Span>
  [[gnu::cold]] void collect_remote(auto& values, const Span& part, const auto& fetch) const {
    const std::int64_t axis = layout_.rank() - part.rank();
    if (part.size() <= most_fetched) {
      const auto near = fetch(part);
      const Layout padded = broadcast_layout("to_string", near.layout(), layout_.shape());
      return TensorPrinter(padded).collect(values, near.data(), axis);
    }
    for (std::int64_t index = 0; index < layout_.shape()[axis]; index = after(axis, index)) {
      collect_remote(values, part.slice(index), fetch);
    }
  }

  /// Appends one block, taking its elements' words from `words` on.
  [[gnu::cold]] void write(auto& text, const std::string*& words, std::int64_t axis = 0) const {
    const bool innermost = axis + 1 == layout_.rank();
    text.push_back('[');
    for (std::int64_t index = 0; index < layout_.shape()[axis]; index = after(axis, index)) {
      if (index > 0) separate(text, axis, words->size());
      if (innermost) {
        text.append(*words++);
      } else {
        write(text, words, axis + 1);
      }
      if (after(axis, index) == index + 1) continue;
      separate(text, axis, gap.size());
      text.append(gap);
    }
    text.push_back(']');
  }

 private:
  static constexpr std::int64_t most_shown_in_full = 1000;
  static constexpr std::int64_t most_fetched = 1 << 16;
  static constexpr std::int64_t edge_items = 3;
  static constexpr std::size_t line_width = 75;
  static constexpr std::string_view gap = "...";

  /// The next index to show.
  [[nodiscard]] std::int64_t after(std::int64_t axis, std::int64_t index) const {
    const bool skips = layout_.size() > most_shown_in_full && index + 1 == edge_items;
    return skips ? std::max(index + 1, layout_.shape()[axis] - edge_items) : index + 1;
  }

  void separate(auto& text, std::int64_t axis, std::size_t next_width) const {
    const auto rank = static_cast<std::size_t>(layout_.rank());
    const auto depth = static_cast<std::size_t>(axis) + 1;
    const std::size_t column = text.size() - (text.rfind('\n') + 1);
    if (depth == rank && column + 1 + next_width + rank <= line_width) return text.push_back(' ');
    text.erase(text.find_last_not_of(' ') + 1);
    text.append(std::max<std::size_t>(rank - depth, 1), '\n').append(depth, ' ');
  }

  const Layout& layout_;
};

/// A stream's precision starts as 6, so by itself that counts as none. So does that of `std::hexfloat`.
inline NumberStyle style_of(const std::ios_base& stream) {
  using enum NumberStyle::Kind;
  constexpr std::streamsize unset = 6;
  constexpr std::streamsize most_digits = 1100;
  const auto precision = static_cast<int>(stream.precision() < 0 ? unset : std::min(stream.precision(), most_digits));
  const auto notation = stream.flags() & std::ios_base::floatfield;
  if (notation == std::ios_base::fixed) return {fixed, precision};
  if (notation == std::ios_base::scientific) return {scientific, precision};
  if (notation == std::ios_base::floatfield) return {};
  return {precision == unset ? shortest : significant, std::max(precision, 1)};
}

inline namespace TENSPAN_BUILD {

template <DenseOperand A>
std::string printed(const A& a, NumberStyle style) {
  if (a.empty()) return "[]";
  const TensorPrinter printer(a.layout());
  std::vector<element_t<A>> values;
  if constexpr (HostAccessible<space_t<A>>) {
    printer.collect(values, a.data());
  } else {
    printer.collect_remote(values, const_span(a), [](const auto& part) { return to<Host>(part); });
  }
  if (a.rank() == 0) return format_alone<element_t<A>>(values.front(), style);
  const std::vector<std::string> words = format_column(values, style);
  const std::string* next = words.data();
  std::string text;
  printer.write(text, next);
  return text;
}

}  // namespace TENSPAN_BUILD

}  // namespace detail

inline namespace TENSPAN_BUILD {

/// The elements as NumPy's `print` writes them, whatever the locale. Past 1,000 elements only the edges are shown.
template <DenseOperand A>
std::string to_string(const A& a) {
  return detail::printed(a, {});
}

/// Writes `to_string(a)`, but with the digits that `std::setprecision`, `std::fixed` and `std::scientific` ask for.
template <DenseOperand A>
std::ostream& operator<<(std::ostream& stream, const A& a) {
  return stream << detail::printed(a, detail::style_of(stream));
}

}  // namespace TENSPAN_BUILD

/// Writes the type's name.
inline std::ostream& operator<<(std::ostream& stream, DType dtype) { return stream << to_string(dtype); }

}  // namespace tenspan
