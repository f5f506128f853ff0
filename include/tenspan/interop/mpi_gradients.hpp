#pragma once

// Training on several ranks.

#include "tenspan/core/hide_macros.inl"

#include <cstdint>
#include <vector>

#include "tenspan/autodiff/gradients.hpp"
#include "tenspan/autodiff/training/parameters.hpp"
#include "tenspan/interop/mpi.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// What a rank has for a variable. The ranks' mean is of the last kind that any of them has.
enum class GradientKind : std::uint8_t { none, sparse, dense };

template <class T, class S>
std::vector<std::uint8_t> agreed_kinds(const Gradients& gradients, const std::vector<Variable<T, S>>& variables,
                                       MPI_Comm communicator) {
  const auto kinds = empty<std::uint8_t>({variables.size()});
  for (std::uint8_t* kind = kinds.data(); const Variable<T, S>& variable : variables) {
    *kind++ = static_cast<std::uint8_t>(!gradients.contains(variable)   ? GradientKind::none
                                        : gradients.is_sparse(variable) ? GradientKind::sparse
                                                                        : GradientKind::dense);
  }
  return to_vector(mpi::allreduce(kinds, mpi::Reduction::maximum, communicator));
}

/// They travel as one message, and each then views its part of that.
template <class T, class S>
void average_dense(Gradients& gradients, const std::vector<Variable<T, S>>& variables, const Ranks& ranks,
                   MPI_Comm communicator) {
  std::int64_t size = 0;
  for (const Variable<T, S>& variable : variables) size += variable.size();
  Tensor<compute_t<T>> all;
  const auto each_part = [&](const auto& visit) {
    for (std::int64_t start = 0; const Variable<T, S>& variable : variables) {
      visit(variable, all.slice(range(start, start + variable.size())).view(variable.shape()));
      start += variable.size();
    }
  };
  succeed_together(ranks, [&] {
    all = empty<compute_t<T>>({size});
    each_part([&](const auto& variable, const auto& part) {
      to<Host>(as_type<compute_t<T>>(gradients[variable]), into(part));
    });
  });
  mpi::allreduce(all, into(all), communicator);
  all /= ranks.count();
  each_part([&](const auto& variable, const auto& part) {
    if constexpr (std::same_as<S, Host>) {
      gradients.set(variable, deliver_as<T>(ranks.op(), part, NewResult{}));
    } else {
      gradients.set(variable, to<S>(as_type<T>(part), on_device(variable.device())));
    }
  });
}

}  // namespace detail::inline TENSPAN_BUILD

namespace mpi::inline TENSPAN_BUILD {

/// Replaces each parameter's gradient by its mean over the ranks, which all get the same bits. A rank that has none
/// counts as zeros, and a gradient stays sparse unless some rank's is dense. Those on a device go by way of the host.
template <class T, class S>
void average(Gradients& gradients, const nn::Parameters<T, S>& parameters, MPI_Comm communicator = MPI_COMM_WORLD) {
  const detail::Ranks ranks("mpi::average", communicator);
  std::vector<Variable<T, S>> trained;
  for (const auto& entry : parameters) {
    if (!entry.second.variable.is_constant()) trained.push_back(entry.second.variable);
  }
  const std::vector<std::uint8_t> kinds = detail::agreed_kinds(gradients, trained, communicator);
  Gradients averaged = gradients;
  std::vector<Variable<T, S>> dense;
  for (std::size_t index = 0; index < trained.size(); ++index) {
    const Variable<T, S>& variable = trained[index];
    if (detail::GradientKind{kinds[index]} == detail::GradientKind::dense) dense.push_back(variable);
    if (detail::GradientKind{kinds[index]} != detail::GradientKind::sparse) continue;
    const auto own = astype<detail::compute_t<T>>(to<Host>(gradients.sparse(variable)));
    const auto total = mpi::allreduce(own, communicator);
    total.values() /= ranks.count();
    averaged.set(variable, to<S>(astype<T>(total), on_device(variable.device())));
  }
  detail::average_dense(averaged, dense, ranks, communicator);
  gradients = std::move(averaged);
}

}  // namespace mpi::inline TENSPAN_BUILD
}  // namespace tenspan

#include "tenspan/core/restore_macros.inl"
