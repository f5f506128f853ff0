#pragma once

#include <utility>

#include "tenspan/autodiff/variable.hpp"

namespace tenspan {

class AnyVariable;

/// The settings of `backward`.
struct BackwardOptions {
  /// Whether the ops keep what they saved, so that another pass can go through them.
  bool keep_graph = false;
};

/// What `backward` returns: a gradient for each variable that you made and that the output depends on. Asking about a
/// constant, or about the result of an op, throws ValueError.
class Gradients {
 public:
  /// None.
  Gradients() = default;

  /// What a pass found.
  explicit Gradients(detail::autodiff::LeafGradients found) : found_(std::move(found)) {}

  /// Whether the output depends on a variable.
  [[nodiscard]] bool contains(const auto& variable) const { return find(variable.edge()) != nullptr; }

  /// Whether it does so only through lookups of rows, so that the gradient is `RowSparse`.
  [[nodiscard]] bool is_sparse(const auto& variable) const {
    const AnyTensor* const gradient = find(variable.edge());
    return gradient != nullptr && gradient->layout_name() != Dense<Host>::name;
  }

  /// A variable's gradient as a dense tensor, which is zeros if the output does not depend on it.
  template <class T, class S>
  [[nodiscard]] Tensor<T, Dense<S>> operator[](const Variable<T, S>& variable) const {
    if (is_sparse(variable)) return to_dense(sparse(variable));
    const AnyTensor* const gradient = find(variable.edge());
    return gradient != nullptr ? gradient->as<T, Dense<S>>() : zeros_like(variable.value());
  }

  /// A sparse gradient as it is, with a row for each lookup. Throws TypeError if it is dense.
  template <class T, class S>
  [[nodiscard]] Tensor<T, RowSparse<S>> sparse(const Variable<T, S>& variable) const {
    if (const AnyTensor* const gradient = find_sparse(variable)) return gradient->as<T, RowSparse<S>>();
    const NewResult place = on_device(variable.device());
    return gather_rows_gradient(
        variable.shape(), empty<std::int64_t, S>({0}, place),
        empty<T, S>(variable.shape().with(Axis(0).resolve("sparse", variable.rank()), 0), place));
  }

  /// The same two for a variable of the registry. They need `tenspan::runtime`.
  [[nodiscard]] AnyTensor operator[](const AnyVariable& variable) const;
  [[nodiscard]] AnyTensor sparse(const AnyVariable& variable) const;

  /// Replaces a variable's gradient with a dense or `RowSparse` tensor. Throws ShapeError unless the shapes agree.
  template <class T, class S, class Layout>
    requires detail::OneOf<Layout, Dense<S>, RowSparse<S>>
  void set(const Variable<T, S>& variable, const Tensor<T, Layout>& gradient) {
    static_cast<void>(find(variable.edge()));
    if (gradient.shape() != variable.shape())
      detail::fail<ShapeError>("set: the gradient has shape {}, but the variable {}", gradient.shape(),
                               variable.shape());
    detail::check_same_device("set", variable.device(), gradient.device());
    found_[variable.edge().node.get()] = {variable.edge().node, gradient};
  }

 private:
  [[nodiscard]] const AnyTensor* find(const detail::autodiff::Edge& edge) const {
    if (!edge) detail::fail<ValueError>("gradients: this variable is a constant, as detach makes, and has no gradient");
    if (!edge.node->is_leaf()) {
      detail::fail<ValueError>(
          "gradients: this variable is the result of {}; only one made from a tensor has a gradient", edge.node->op());
    }
    const auto entry = found_.find(edge.node.get());
    return entry != found_.end() ? &entry->second.gradient : nullptr;
  }

  [[nodiscard]] const AnyTensor* find_sparse(const auto& variable) const {
    if (contains(variable) && !is_sparse(variable)) {
      detail::fail<TypeError>(
          "sparse: the gradient of shape {} is dense, since not only lookups of rows read the variable",
          variable.shape());
    }
    return find(variable.edge());
  }

  detail::autodiff::LeafGradients found_;
};

namespace detail::autodiff::inline TENSPAN_BUILD {

inline void check_is_loss(const Shape& shape) {
  if (product(shape, 0, shape.size()) == 1) return;
  fail<ShapeError>("backward: the output has shape {}, not one element; take its sum or mean, or give a seed", shape);
}

template <class Kind, class Output>
Gradients run_backward(const Output& output, const AnyTensor& seed, const BackwardOptions& options) {
  if (!output.edge()) fail<ValueError>("backward: the output is a constant, which depends on no variable");
  if (seed.shape() != output.shape())
    fail<ShapeError>("backward: the output has shape {}, but the seed has shape {}", output.shape(), seed.shape());
  check_same_device("backward", output.value().device(), seed.device());
  Pass pass;
  Sums<Kind>::add(pass.total_for(output.edge()), Kind::load(seed), seed.dtype());
  return Gradients(pass.run(options.keep_graph));
}

}  // namespace detail::autodiff::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The gradients of the sum of an output times a seed of its shape. What the ops saved is freed as the pass goes.
/// Throws ValueError if a saved tensor has been written since, or if an earlier pass has freed it.
template <class T, class S, DenseOperand Seed>
Gradients backward(const Variable<T, S>& output, const Seed& seed, const BackwardOptions& options = {}) {
  const AnyTensor given = detail::as_tensor(detail::checked_span<T, S>(seed));
  return detail::autodiff::run_backward<detail::autodiff::Typed<T, S>>(output, given, options);
}

/// The gradients of a real loss of one element.
template <class T, class S>
Gradients backward(const Variable<T, S>& loss, const BackwardOptions& options = {}) {
  static_assert(!detail::Complex<T>, "a loss is real: take its abs or real part, or give a seed");
  detail::autodiff::check_is_loss(loss.shape());
  return backward(loss, ones_like(loss.value()), options);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
