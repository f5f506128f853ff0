#pragma once

#include <cmath>
#include <vector>

#include "tenspan/autodiff/gradients.hpp"
#include "tenspan/autodiff/training/parameters.hpp"

namespace tenspan::optim::inline TENSPAN_BUILD {

/// Scales the parameters' gradients in place, so that their Euclidean norm as one vector is at most `limit`. It returns
/// the norm from before. If that is not finite it changes nothing, so that you can skip the step.
template <class T, class S>
double clip_by_norm(Gradients& gradients, const nn::Parameters<T, S>& parameters, double limit) {
  if (!(limit > 0)) detail::fail<ValueError>("clip_by_norm: the limit must be positive, not {}", limit);
  std::vector<Tensor<T, Dense<S>>> all;
  std::vector<Tensor<double, Dense<S>>> norms;
  for (const auto& [name, parameter] : parameters) {
    const Variable<T, S>& variable = parameter.variable;
    if (variable.is_constant() || !gradients.contains(variable)) continue;
    if (gradients.is_sparse(variable)) gradients.set(variable, sum_duplicates(gradients.sparse(variable)));
    all.push_back(gradients.is_sparse(variable) ? gradients.sparse(variable).values() : gradients[variable]);
    norms.push_back(astype<double>(tenspan::norm(detail::as_type<detail::compute_t<T>>(all.back()))));
  }
  if (all.empty()) return 0;
  const double total = detail::read_item(tenspan::norm(stack(norms)));
  if (!std::isfinite(total) || total <= limit) return total;
  for (const auto& values : all) {
    if constexpr (detail::HalfFloat<T>) {
      astype<T>(astype<float>(values) * (limit / total), into(values));
    } else {
      values *= limit / total;
    }
  }
  return total;
}

}  // namespace tenspan::optim::inline TENSPAN_BUILD
