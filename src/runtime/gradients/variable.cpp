#include "tenspan/runtime/variable.hpp"

#include "value.hpp"

namespace tenspan {

namespace by_name = detail::autodiff::by_name;

AnyVariable::AnyVariable(const AnyTensor& tensor) : value_(tensor), edge_(detail::autodiff::new_leaf()) {
  if (tensor.layout_name() == Dense<Host>::name && by_name::has_gradient(tensor.dtype())) return;
  detail::fail<TypeError>("a variable is dense, and floating-point or complex, not {} {}", tensor.layout_name(),
                          tensor.dtype());
}

Gradients backward(const AnyVariable& output, const AnyTensor& seed, const BackwardOptions& options) {
  by_name::check_beside("backward", "the seed", seed, output.value());
  return detail::autodiff::run_backward<by_name::Kind>(output, seed, options);
}

Gradients backward(const AnyVariable& loss, const BackwardOptions& options) {
  const by_name::Value value(loss.value());
  if (value.is_complex()) detail::fail<TypeError>("backward: a loss is real; take its Abs or Real, or give a seed");
  detail::autodiff::check_is_loss(loss.shape());
  return backward(loss, scalar_like(value, 1).view(loss.shape()), options);
}

AnyTensor Gradients::operator[](const AnyVariable& variable) const {
  const AnyTensor* const gradient = find(variable.edge());
  return gradient != nullptr ? by_name::densified(*gradient)
                             : zeros_beside(by_name::Value(variable.value()), variable.shape());
}

AnyTensor Gradients::sparse(const AnyVariable& variable) const {
  if (const AnyTensor* const gradient = find_sparse(variable)) return *gradient;
  const by_name::Value table(variable.value());
  const by_name::Value rows = zeros_beside(table, table.shape().with(Axis(0).resolve("sparse", table.rank()), 0));
  return by_name::call_one("GatherGradient", {positions_beside(table, {0}), rows}, {{"shape", table.shape()}});
}

}  // namespace tenspan
