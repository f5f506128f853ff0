#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tenspan/autodiff/rules/views.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

/// The conjugate transpose of the last two axes.
template <class Value>
Value adjoint(const Value& matrices) {
  return conjugate(matrices.transpose(-1, -2));
}

/// All the axes but the last as one.
template <class Value>
Value as_rows(const Value& value) {
  return reshape(value, {product(value.shape(), 0, value.rank() - 1), value.extent(-1)});
}

/// A matrix product, in the layout of the input that it is the gradient for, so that no copy need turn it round.
template <class Value>
Value product_like(const Slot& input, const Value& left, const Value& right) {
  if (!input.is_column_major() || left.rank() != 2 || right.rank() != 2) return matmul(left, right);
  return matmul(right.transpose(), left.transpose()).transpose();
}

/// The base of a rule in which each of two inputs needs the other.
struct Bilinear {
  static constexpr Reads reads(std::size_t input) { return input < 2 ? input_bit(1 - input) : 0; }
};

struct MatmulRule : Bilinear {
  void operator()(const auto& call) const {
    const Shape left = call.shape(0);
    const Shape right = call.shape(1);
    auto gradient = call.last_gradient();
    if (right.size() == 1) gradient = gradient.unsqueeze(-1);
    if (left.size() == 1) gradient = gradient.unsqueeze(-2);
    if (call.wants(1)) {
      const auto rows = left.size() == 1 ? call.input(0).unsqueeze(0) : call.input(0);
      auto term = right.size() > 2 ? matmul(adjoint(rows), gradient)
                                   : product_like(call.node().input(1), adjoint(as_rows(rows)), as_rows(gradient));
      call.give(1, right.size() == 1 ? term.view(right) : std::move(term));
    }
    if (call.wants(0)) {
      const auto columns = right.size() == 1 ? call.input(1).unsqueeze(1) : call.input(1);
      if (left.size() > 2 || right.size() <= 2)
        return call.give(0, product_like(call.node().input(0), gradient, adjoint(columns)));
      // The batch is summed within the product, and so takes no memory.
      call.give(0, matmul(as_rows(gradient.moveaxis(-2, -1)).transpose(), as_rows(adjoint(columns))));
    }
  }
};

inline bool dot_is_matmul(const Shape& left, const Shape& right) {
  return !left.empty() && !right.empty() && right.size() <= 2;
}

/// For `alpha * matmul(a, b) + beta * c`, where either matrix may be given transposed.
struct GemmRule : Bilinear {
  void operator()(const auto& call) const {
    const auto turned = [&](std::size_t input, const auto& matrix) {
      return is_transposed[input] ? matrix.transpose() : matrix;
    };
    const auto gradient = call.gradient();
    if (call.wants(0)) call.give(0, turned(0, matmul(gradient, adjoint(turned(1, call.input(1)))) * alpha));
    if (call.wants(1)) call.give(1, turned(1, matmul(adjoint(turned(0, call.input(0))), gradient) * alpha));
    if (call.wants(2)) call.give(2, gradient * beta);
  }

  double alpha;
  double beta;
  bool is_transposed[2];
};

struct OuterRule : Bilinear {
  void operator()(const auto& call) const {
    const auto line = [&](std::size_t input) { return conjugate(reshape(call.input(input), {-1})); };
    if (call.wants(0)) call.give(0, matmul(call.gradient(), line(1)).view(call.shape(0)));
    if (call.wants(1)) call.give(1, matmul(line(0), call.gradient()).view(call.shape(1)));
  }
};

struct CrossRule : Bilinear {
  void operator()(const auto& call) const {
    if (call.wants(0)) call.give(0, cross(conjugate(call.input(1)), call.gradient()));
    if (call.wants(1)) call.give(1, cross(call.gradient(), conjugate(call.input(0))));
  }
};

/// The gradient for an operand is the contraction of the others with that for the result.
class EinsumRule {
 public:
  EinsumRule(std::string_view text, List<Shape> shapes) {
    const EinsumEquation<> equation(text, shapes);
    for (std::size_t input = 0; input < shapes.size(); ++input) inputs_.push_back(lettered(equation.input(input)));
    output_ = lettered(equation.output());
  }

  /// That for `tensordot`.
  static EinsumRule of_paired_axes(const Shape& left, const Shape& right, const Axes& of_left, const Axes& of_right) {
    const std::string first(letters.substr(0, static_cast<std::size_t>(left.size())));
    std::string second(letters.substr(first.size(), static_cast<std::size_t>(right.size())));
    const auto place = [](Axis axis, const Shape& shape) {
      return static_cast<std::size_t>(axis.resolve("dot", shape.size()));
    };
    for (std::int64_t pair = 0; pair < of_left.size(); ++pair)
      second[place(of_right[pair], right)] = first[place(of_left[pair], left)];
    const std::string result = filter_labels(first, second, false) + filter_labels(second, first, false);
    return {first + "," + second + "->" + result, {left, right}};
  }

  /// That for NumPy's `dot`.
  static EinsumRule of_dot(const Shape& left, const Shape& right) {
    if (left.empty() || right.empty()) return of_paired_axes(left, right, {}, {});
    return of_paired_axes(left, right, {-1}, {right.size() > 1 ? -2 : -1});
  }

  static constexpr Reads reads(std::size_t input) { return (all_inputs & ~input_bit(input)) | input_bit(SIZE_MAX); }

  void operator()(const auto& call) const {
    for (std::size_t input = 0; input < inputs_.size(); ++input) {
      if (call.wants(input)) give(call, input);
    }
  }

 private:
  static constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

  /// With a letter for every label, those of an ellipsis too.
  std::string lettered(std::string labels) {
    for (char& label : labels) {
      if (seen_.find(label) == std::string::npos) seen_.push_back(label);
      if (seen_.size() > letters.size()) fail<ValueError>("einsum: a gradient has {} labels at most", letters.size());
      label = letters[seen_.find(label)];
    }
    return labels;
  }

  /// An operand's distinct labels, and its diagonal over them. Axes of extent 1 may broadcast, and are left out.
  [[nodiscard]] std::pair<std::string, Layout> diagonal_of(std::size_t input, const Shape& shape) const {
    const Layout whole("einsum", shape);
    std::string distinct;
    LayoutBuilder diagonal;
    for (std::int64_t axis = 0; const char label : inputs_[input]) {
      if (const std::size_t earlier = distinct.find(label); earlier != std::string::npos) {
        diagonal.strides[static_cast<std::int64_t>(earlier)] += whole.strides()[axis];
      } else if (shape[axis] != 1) {
        distinct.push_back(label);
        diagonal.add_from(whole, axis);
      }
      ++axis;
    }
    return {distinct, diagonal.finish("einsum")};
  }

  void give(const auto& call, std::size_t input) const {
    std::string terms = output_;
    std::vector operands{call.gradient()};
    for (std::size_t other = 0; other < inputs_.size(); ++other) {
      if (other == input) continue;
      terms += "," + inputs_[other];
      operands.push_back(conjugate(call.input(other)));
    }
    const auto [labels, diagonal] = diagonal_of(input, call.shape(input));
    Axes only_here;
    for (std::int64_t axis = 0; const char label : labels) {
      if (terms.find(label) == std::string::npos) only_here.push_back(axis);
      ++axis;
    }
    auto term = contracted(terms + "->" + filter_labels(labels, terms, true), operands).unsqueeze(only_here);
    term = stretched(term, diagonal.shape());
    ViewRule::give_view(call, input, {diagonal}, std::move(term));
  }

  std::vector<std::string> inputs_;
  std::string output_;
  std::string seen_;
};

template <SparseOperand Sparse>
auto transposed_sparse(const Sparse& matrix) {
  if constexpr (format_of<Sparse> == Format::row_sparse) {
    return to_csr(matrix).transpose();
  } else {
    return matrix.transpose();
  }
}

/// The indices and the values of `row_sparse_matmul`.
template <SparseOperand Sparse, class Value>
auto occupied_rows(const Sparse& matrix, const Value& dense) {
  const auto product = row_sparse_matmul(matrix, dense);
  return std::pair(viewed(product.row_indices(), {product.row_indices().layout()}), product.values());
}

/// For the dense operand of a product with a sparse matrix. A leaf on the right is a table, of which that reads rows.
template <class Sparse>
struct SparseProductRule : Bilinear {
  void operator()(const auto& call) const {
    const auto matrix = transposed_sparse(call.template sparse<Sparse>(is_sparse_first ? 0 : 1));
    if (!is_sparse_first) return call.give(0, matmul(call.gradient(), matrix));
    if (!call.is_leaf(1)) return call.give(1, matmul(matrix, call.gradient()));
    const auto [indices, rows] = occupied_rows(matrix, call.gradient());
    call.give_rows(1, indices, rows);
  }

  bool is_sparse_first;
};

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD
