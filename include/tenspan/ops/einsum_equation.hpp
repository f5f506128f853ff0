#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tenspan/core/list.hpp"
#include "tenspan/core/shape.hpp"

namespace tenspan::detail {

/// An einsum equation, checked against its operands' shapes. Each axis has one character for a label: its letter, or
/// for an axis under an ellipsis a control character that counts from the right, so that those axes line up.
/// It is a template only so that a program that never uses it does not compile it.
template <class Text = std::string>
class EinsumEquation {
 public:
  /// Throws ValueError for a malformed equation and ShapeError for shapes that do not fit it.
  [[gnu::cold]] EinsumEquation(std::string_view text, List<Shape> shapes) : text_(text) {
    extents_.fill(1);
    std::string rest;
    for (const char letter : text) rest.append(letter == ' ' ? 0 : 1, letter);
    const std::size_t arrow = rest.find("->");
    const std::string terms = rest.substr(0, arrow);
    if (std::cmp_not_equal(std::count(terms.begin(), terms.end(), ',') + 1, shapes.size())) {
      fail<ValueError>("einsum: \"{}\" is not for {} operands", text_, shapes.size());
    }
    for (std::size_t start = 0; const Shape& shape : shapes) {
      const std::size_t end = std::min(terms.find(',', start), terms.size());
      add_input(terms.substr(start, end - start), shape);
      start = end + 1;
    }
    output_ = arrow == std::string::npos ? implied_output() : given_output(rest.substr(arrow + 2));
  }

  [[nodiscard]] const std::string& input(std::size_t operand) const { return inputs_[operand]; }
  [[nodiscard]] const std::string& output() const { return output_; }
  [[nodiscard]] std::int64_t extent(char label) const { return extents_[static_cast<std::size_t>(label)]; }

  [[nodiscard]] Shape shape_of(std::string_view labels) const {
    Shape shape;
    for (const char label : labels) shape.push_back(extent(label));
    return shape;
  }

 private:
  static constexpr std::string_view dots = "...";

  static bool is_letter(char label) { return (label >= 'a' && label <= 'z') || (label >= 'A' && label <= 'Z'); }

  /// A term's labels, with `count` of them in place of its ellipsis.
  [[nodiscard]] std::string expand(std::string term, std::int64_t count) const {
    const std::size_t place = term.find(dots);
    if (place != std::string::npos) term.erase(place, dots.size());
    for (const char label : term) {
      if (!is_letter(label)) fail<ValueError>("einsum: unexpected {} in \"{}\"", label, text_);
    }
    for (char label = 1; place != std::string::npos && label <= count; ++label) term.insert(place, 1, label);
    return term;
  }

  void add_input(const std::string& term, const Shape& shape) {
    const std::int64_t unnamed = shape.size() - std::ssize(expand(term, 0));
    const std::string labels = expand(term, unnamed);
    if (std::ssize(labels) != shape.size()) {
      fail<ShapeError>("einsum: the term \"{}\" does not fit shape {}", term, shape);
    }
    ellipsis_rank_ = std::max(ellipsis_rank_, unnamed);
    for (std::int64_t axis = 0; const char label : labels) {
      const std::int64_t given = shape[axis++];
      std::int64_t& known = extents_[static_cast<std::size_t>(label)];
      if (known == 1) known = given;
      const std::int64_t on_diagonal = shape[static_cast<std::int64_t>(labels.find(label))];
      if ((given != 1 && given != known) || given != on_diagonal) {
        fail<ShapeError>("einsum: in \"{}\", {} has extent {} in shape {}, but also {}", text_,
                         is_letter(label) ? describe(label) : "the ellipsis", given, shape,
                         given != on_diagonal ? on_diagonal : known);
      }
    }
    inputs_.push_back(labels);
  }

  [[nodiscard]] std::ptrdiff_t occurrences(char label) const {
    std::ptrdiff_t total = 0;
    for (const std::string& labels : inputs_) total += std::count(labels.begin(), labels.end(), label);
    return total;
  }

  /// The ellipsis, then the letters that occur once, in order.
  [[nodiscard]] std::string implied_output() const {
    std::string labels = expand(std::string(dots), ellipsis_rank_);
    for (char label = 'A'; label <= 'z'; ++label) {
      if (occurrences(label) == 1) labels.push_back(label);
    }
    return labels;
  }

  [[nodiscard]] std::string given_output(const std::string& term) const {
    std::string labels = expand(term, ellipsis_rank_);
    if (ellipsis_rank_ > 0 && term.find(dots) == std::string::npos) {
      fail<ValueError>("einsum: the output of \"{}\" lacks the ellipsis", text_);
    }
    for (const char label : labels) {
      if (occurrences(label) == 0) {
        fail<ValueError>("einsum: the output label {} is in no input of \"{}\"", label, text_);
      }
      if (labels.find(label) != labels.rfind(label)) {
        fail<ValueError>("einsum: the output of \"{}\" repeats {}", text_, label);
      }
    }
    return labels;
  }

  std::string_view text_;
  std::vector<Text> inputs_;
  std::string output_;
  std::array<std::int64_t, 128> extents_{};
  std::int64_t ellipsis_rank_ = 0;
};

}  // namespace tenspan::detail
