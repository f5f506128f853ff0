#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tenspan/ops/einsum_equation.hpp"
#include "tenspan/ops/matmul.hpp"
#include "tenspan/ops/reduce.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// The labels of `labels` that are among `others`, or those that are not.
std::string filter_labels(const auto& labels, std::string_view others, bool among) {
  std::string kept;
  for (const char label : labels) {
    if ((others.find(label) != std::string_view::npos) == among) kept.push_back(label);
  }
  return kept;
}

/// Evaluates an equation as a series of batched matrix products, taking the cheapest pair each time.
template <class T, class S>
class Contraction {
 public:
  Contraction(const EinsumEquation<>& equation, List<TensorSpan<const T, S>> operands) : equation_(equation) {
    for (const auto& operand : operands) terms_.push_back(take_diagonals(operand, equation.input(terms_.size())));
    for (Term& term : terms_) drop_broadcast_axes(term);
  }

  /// The result, which may be a view of an operand.
  Tensor<const T, Dense<S>> run() {
    for (Term& term : terms_) {
      const Term alone = std::exchange(term, {});
      term = sum_unwanted(alone, wanted_labels());
    }
    while (terms_.size() > 1) {
      const auto [first, second] = cheapest_pair();
      const Term left = std::exchange(terms_[first], {});
      const Term right = terms_[second];
      terms_.erase(terms_.begin() + static_cast<std::ptrdiff_t>(second));
      terms_[first] = contract(left, right, wanted_labels());
    }
    const Term& last = terms_.front();
    const std::string& output = equation_.output();
    return last.arranged(filter_labels(output, last.labels, true)).view(equation_.shape_of(output));
  }

 private:
  /// A tensor whose axes have distinct labels.
  struct Term {
    Tensor<const T, Dense<S>> tensor;
    std::string labels;

    [[nodiscard]] Axes axes_of(std::string_view some) const {
      Axes axes;
      for (const char label : some) axes.push_back(static_cast<std::int64_t>(labels.find(label)));
      return axes;
    }
    [[nodiscard]] Tensor<const T, Dense<S>> arranged(std::string_view order) const {
      return tensor.permute(axes_of(order));
    }
  };

  /// Also drops axes of extent 1, so that an axis which only broadcasts is never expanded.
  static Term take_diagonals(const TensorSpan<const T, S>& operand, const std::string& labels) {
    LayoutBuilder layout;
    std::string kept;
    for (std::int64_t axis = 0; axis < operand.rank(); ++axis) {
      if (operand.shape()[axis] == 1) continue;
      const char label = labels[static_cast<std::size_t>(axis)];
      if (const std::size_t earlier = kept.find(label); earlier != std::string::npos) {
        layout.strides[static_cast<std::int64_t>(earlier)] += operand.strides()[axis];
      } else {
        layout.add_from(operand.layout(), axis);
        kept.push_back(label);
      }
    }
    return {{Memory(), operand.data(), layout.finish("einsum"), operand.device()}, kept};
  }

  /// Drops each axis of stride 0 that another term has too, which a reshape would otherwise expand.
  void drop_broadcast_axes(Term& term) const {
    for (std::int64_t axis = term.tensor.rank() - 1; axis >= 0 && !term.tensor.empty(); --axis) {
      const auto place = static_cast<std::size_t>(axis);
      const auto has_label = [&](const Term& other) {
        return other.labels.find(term.labels[place]) != std::string::npos;
      };
      if (term.tensor.strides()[axis] != 0 || std::count_if(terms_.begin(), terms_.end(), has_label) < 2) continue;
      term.tensor = term.tensor.slice_axis(axis, range(0, 1)).squeeze(axis);
      term.labels.erase(place, 1);
    }
  }

  /// The labels that the output or a waiting term still needs.
  [[nodiscard]] std::string wanted_labels() const {
    std::string labels = equation_.output();
    for (const Term& term : terms_) labels += term.labels;
    return labels;
  }

  static Term sum_unwanted(const Term& term, const std::string& wanted) {
    const Axes axes = term.axes_of(filter_labels(term.labels, wanted, false));
    if (axes.empty()) return term;
    const std::string labels = filter_labels(term.labels, wanted, true);
    if constexpr (std::same_as<sum_t<T>, T>) {
      return {tenspan::sum(term.tensor, axes), labels};
    } else {
      return {astype<T>(tenspan::sum(term.tensor, axes)), labels};
    }
  }

  [[nodiscard]] std::pair<std::size_t, std::size_t> cheapest_pair() const {
    std::pair<std::size_t, std::size_t> best{0, 1};
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t first = 0; first < terms_.size(); ++first) {
      for (std::size_t second = first + 1; second < terms_.size(); ++second) {
        const std::string own = filter_labels(terms_[second].labels, terms_[first].labels, false);
        // An outer product only makes later steps larger, so it waits for the end.
        double cost = own.size() == terms_[second].labels.size() ? 1e30 : 1;
        for (const char label : terms_[first].labels + own) cost *= static_cast<double>(equation_.extent(label));
        if (cost < least) best = {first, second};
        least = std::min(least, cost);
      }
    }
    return best;
  }

  [[nodiscard]] Term contract(const Term& left, const Term& right, const std::string& wanted) const {
    const std::string shared = filter_labels(left.labels, right.labels, true);
    const std::string batch = filter_labels(shared, wanted, true);
    const std::string summed = filter_labels(shared, wanted, false);
    const std::string rows = filter_labels(left.labels, shared, false);
    const std::string columns = filter_labels(right.labels, shared, false);
    const auto size = [&](const std::string& labels) { return checked_size("einsum", equation_.shape_of(labels)); };
    const auto a = reshaped("einsum", left.arranged(batch + rows + summed), {size(batch), size(rows), size(summed)});
    const auto b =
        reshaped("einsum", right.arranged(batch + summed + columns), {size(batch), size(summed), size(columns)});
    const auto result = summed.empty() ? detail::apply("einsum", Multiply{}, NewResult{}, a, b)
                                       : multiply_matrices("einsum", a, b, NewResult{});
    return {result.view(equation_.shape_of(batch + rows + columns)), batch + rows + columns};
  }

  const EinsumEquation<>& equation_;
  std::vector<Term> terms_;
};

template <class T, class S, Destination Out>
auto evaluate_einsum(std::string_view text, List<TensorSpan<const T, S>> operands, const Out& out) {
  std::vector<Shape> shapes;
  for (const auto& operand : operands) shapes.push_back(operand.shape());
  const EinsumEquation<> equation(text, shapes);
  const Tensor<const T, Dense<S>> result = Contraction<T, S>(equation, operands).run();
  if constexpr (!is_into<Out>) {
    // Views of operands own nothing, so a result with memory is new and can be handed over.
    if (result.memory() && result.is_contiguous()) {
      return Tensor<T, Dense<S>>(result.memory(), const_cast<T*>(result.data()), Layout("einsum", result.shape()),
                                 result.device());
    }
  }
  const auto kernel = [&](const TensorSpan<T, S>& target) {
    copy_kernel(typename S::backend{}, target, result.const_tensor_span());
  };
  return produce<T, S>("einsum", out, result.shape(), InPlace::allowed, kernel, result.const_tensor_span());
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// Einstein summation with NumPy's equations, such as `einsum("bij,bjk->bik", a, b)`; `into(out)` may come last. It
/// runs as matrix products, cheapest pair first, and keeps the element type. The result is never a view of an operand.
template <DenseOperand A, class... More>
  requires((DenseOperand<More> || Destination<More>) && ...)
auto einsum(std::string_view equation, const A& a, const More&... more) {
  std::vector<TensorSpan<const element_t<A>, space_t<A>>> operands{detail::const_span(a)};
  [[maybe_unused]] const auto add = [&]<class Argument>(const Argument& argument) {
    if constexpr (DenseOperand<Argument>) operands.push_back(detail::checked_span<element_t<A>, space_t<A>>(argument));
  };
  (add(more), ...);
  return detail::evaluate_einsum<element_t<A>, space_t<A>>(equation, operands, detail::destination_among(more...));
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
