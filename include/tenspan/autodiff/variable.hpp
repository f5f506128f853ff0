#pragma once

#include <concepts>
#include <iosfwd>
#include <utility>

#include "tenspan/autodiff/graph/layout_views.hpp"
#include "tenspan/autodiff/rules/views.hpp"

namespace tenspan {

/// A tensor whose ops are recorded, so that `backward` can find gradients. Like a tensor it is a handle: a copy is the
/// same variable. It has a tensor's views, and the ops that have a gradient take it, beside tensors and scalars.
template <class T, Space S = Host>
class Variable : public detail::exposed::LayoutViews<Variable<T, S>> {
  static_assert(detail::Inexact<T>, "a Variable holds floating-point or complex elements, and they are not const");

 public:
  /// The element type.
  using value_type = T;
  /// The space that holds the elements.
  using space = S;

  /// A constant with no elements, which stands for an optional operand that is left out.
  Variable() = default;

  /// A new variable to find gradients for. It shares the tensor, so it sees what an optimizer writes there.
  explicit Variable(Tensor<const T, Dense<S>> tensor)
      : value_(std::move(tensor)), edge_(detail::autodiff::new_leaf()) {}

  /// The result of an op. It is a template so that braces never choose it.
  template <std::convertible_to<Tensor<const T, Dense<S>>> Result, std::same_as<detail::autodiff::Edge> Edge>
  Variable(Result&& tensor, Edge edge) : value_(std::forward<Result>(tensor)), edge_(std::move(edge)) {}

  Variable(const Variable&) = default;
  Variable(Variable&&) noexcept = default;
  ~Variable() = default;

  /// Rebinds the handle, and writes no element. So it is refused for a temporary, such as a slice.
  Variable& operator=(const Variable&) & = default;
  Variable& operator=(Variable&&) & noexcept = default;

  /// The elements, with no record. A temporary gives a handle of its own, so that it cannot dangle.
  [[nodiscard]] const Tensor<const T, Dense<S>>& value() const& { return value_; }
  [[nodiscard]] Tensor<const T, Dense<S>> value() const&& { return value_; }

  /// The value of the only element, from any space. Throws ShapeError unless there is exactly one.
  [[nodiscard]] T item() const { return detail::read_item(value_); }

  /// The extent of each axis.
  [[nodiscard]] const Shape& shape() const& { return value_.shape(); }
  [[nodiscard]] Shape shape() const&& { return value_.shape(); }

  /// The index of the device that holds the elements.
  [[nodiscard]] int device() const { return value_.device(); }

  /// Whether no gradient passes through it, as after `detach`.
  [[nodiscard]] bool is_constant() const { return !edge_; }

  /// What made it.
  [[nodiscard]] const detail::autodiff::Edge& edge() const { return edge_; }

  /// Prints its value.
  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                      const Variable& variable) {
    return stream << variable.value_;
  }

 private:
  friend detail::exposed::LayoutViews<Variable>;

  Variable viewed(FunctionRef<detail::OffsetLayout(const detail::Layout&)> change) const {
    namespace autodiff = detail::autodiff;
    const detail::OffsetLayout seen = change(value_.layout());
    const auto result = autodiff::viewed(value_, seen);
    if (!edge_) return {result, autodiff::Edge()};
    const autodiff::ViewRule rule{{}, value_.is_contiguous() ? seen : change(detail::Layout("view", shape()))};
    autodiff::Recorder recorder(
        autodiff::NodeHandle(new autodiff::RuleNode<autodiff::ViewRule, autodiff::Typed<T, S>>(rule)), "a view", 0, 2);
    recorder.add_input(edge_, value_, false);
    return {result, recorder.add_output(result)};
  }

  Tensor<const T, Dense<S>> value_;
  detail::autodiff::Edge edge_;
};

template <class T, class S>
Variable(Tensor<T, Dense<S>>) -> Variable<std::remove_const_t<T>, S>;

/// The same elements as a constant, through which no gradient passes.
template <class T, class S>
Variable<T, S> detach(const Variable<T, S>& variable) {
  return {variable.value(), detail::autodiff::Edge()};
}

/// A tensor as such a constant, for where only a variable will do.
template <class T, class S>
Variable<std::remove_const_t<T>, S> detach(const Tensor<T, Dense<S>>& tensor) {
  return {tensor, detail::autodiff::Edge()};
}

}  // namespace tenspan
