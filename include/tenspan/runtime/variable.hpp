#pragma once

// Variables for operators that are called by name, and for ONNX sessions. Link `tenspan::runtime`.

#include "tenspan/core/hide_macros.inl"

#include <concepts>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

#include "tenspan/autodiff/gradients.hpp"
#include "tenspan/core/named_tensors.hpp"
#include "tenspan/runtime/registry.hpp"

namespace tenspan {

/// A `Variable` whose element type and space are known only at run time. The two convert both ways, and stay one
/// variable, so a graph may mix typed ops with operators.
class AnyVariable {
 public:
  /// A constant with no elements, which stands for an optional input that is left out.
  AnyVariable() = default;

  /// A new variable to find gradients for. Throws TypeError unless the tensor is dense, and floating-point or complex.
  explicit AnyVariable(const AnyTensor& tensor);

  /// The same variable.
  template <class T, class S>
  AnyVariable(const Variable<T, S>& variable) : value_(variable.value()), edge_(variable.edge()) {}

  /// The result of an operator. It is a template so that braces never choose it.
  template <std::same_as<detail::autodiff::Edge> Edge>
  AnyVariable(const AnyTensor& tensor, Edge edge) : value_(tensor), edge_(std::move(edge)) {}

  /// The elements, with no record. Those of a recorded result are read-only. An output of integers is a constant.
  [[nodiscard]] const AnyTensor& value() const& { return value_; }
  [[nodiscard]] AnyTensor value() const&& { return value_; }

  /// The extent of each axis.
  [[nodiscard]] Shape shape() const { return value_.shape(); }

  /// Whether no gradient passes through it.
  [[nodiscard]] bool is_constant() const { return !edge_; }

  /// The typed variable. Throws TypeError if the element type or the space is another.
  template <class T, Space S = Host>
  [[nodiscard]] Variable<T, S> as() const {
    return {value_.as<const T, Dense<S>>(), edge_};
  }

  /// What made it.
  [[nodiscard]] const detail::autodiff::Edge& edge() const { return edge_; }

 private:
  AnyTensor value_;
  detail::autodiff::Edge edge_;
};

/// A `std::map` of variables by name, whose `at` throws a library error that lists the names it has.
using NamedVariables = detail::exposed::NamedMap<AnyVariable>;

/// The same elements as a constant.
template <detail::OneOf<AnyVariable, AnyTensor> Any>
AnyVariable detach(const Any& any) {
  if constexpr (std::same_as<Any, AnyVariable>) {
    return {any.value(), detail::autodiff::Edge()};
  } else {
    return {any, detail::autodiff::Edge()};
  }
}

/// As for a typed loss, which must be real and have one element.
Gradients backward(const AnyVariable& loss, const BackwardOptions& options = {});

/// As for a typed output. The seed has its shape, type and place.
Gradients backward(const AnyVariable& output, const AnyTensor& seed, const BackwardOptions& options = {});

namespace detail {

/// The inputs of `Operator::record`: `{variable, tensor}`, or a `std::vector` or `std::span` of `AnyVariable`.
class VariableList {
 public:
  struct Item {
    Item() = default;

    template <class Given>
      requires std::convertible_to<const Given&, AnyVariable>
    Item(const Given& given) : variable(given) {}

    template <class Given>
      requires std::convertible_to<const Given&, AnyTensor>
    Item(const Given& given) : variable(AnyTensor(given), autodiff::Edge()) {}

    AnyVariable variable;
  };

  VariableList(std::initializer_list<Item> items) {
    listed_.reserve(items.size());
    for (const Item& item : items) listed_.push_back(item.variable);
  }

  template <std::convertible_to<std::span<const AnyVariable>> Container>
  VariableList(const Container& variables) : borrowed_(variables) {}

  [[nodiscard]] std::span<const AnyVariable> items() const { return listed_.empty() ? borrowed_ : listed_; }

 private:
  std::vector<AnyVariable> listed_;
  std::span<const AnyVariable> borrowed_;
};

/// A view of a variable, whose layout would be `seen` if the variable were row-major.
AnyVariable recorded_view(const AnyVariable& variable, const AnyTensor& view, const OffsetLayout& seen);

}  // namespace detail
}  // namespace tenspan

#include "tenspan/core/restore_macros.inl"
