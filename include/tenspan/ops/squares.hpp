#pragma once

// Reductions that add up squares. The host first tries a plain sum in the elements' own precision, and runs the safe
// reducer only if a result is in doubt. A device could not learn of that without waiting, so it always runs the safe
// one.

#include <atomic>
#include <cstdint>
#include <limits>

#include "tenspan/cpu/reduce/reduce.hpp"
#include "tenspan/math/reducers.hpp"
#include "tenspan/ops/reduction_options.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// `make` gives a blank reducer its settings.
template <template <class, class> class Plain, template <class, class> class Safe, DenseOperand A, class... Options>
auto reduce_squares(const char* op, const A& a, const Axes& axes, const auto& make, const Options&... options) {
  using T = element_t<A>;
  using Quick = QuickSquares<Plain, T>;
  using Sure = SureSquares<Plain, Safe, T>;
  const auto kernel = [&](AxisSet reduced, const auto& target, const auto& source) {
    if constexpr (HostAccessible<space_t<A>> && !std::same_as<Quick, Sure>) {
      // An output as large as the input may be that very view, which a second try could not read.
      std::atomic<bool> in_doubt = target.size() == source.size();
      if (!in_doubt) reduce_kernel(Cpu{}, Doubting<Quick>{make(Quick{}), &in_doubt}, reduced, target, source);
      if (!in_doubt) return;
    }
    reduce_kernel(backend_t<A>{}, make(Sure{}), reduced, target, source);
  };
  return reduce_with<typename Quick::Result>(op, a, axes, kernel, options...);
}

template <DenseOperand A, class... Options>
auto reduce_to_length(const char* op, const A& a, const Axes& axes, const Options&... options) {
  return reduce_squares<EuclideanNorm, SafeEuclideanNorm>(op, a, axes, [](auto blank) { return blank; }, options...);
}

template <DenseOperand A, class... Options>
auto reduce_to_variance(const char* op, bool root, const A& a, const Axes& axes, const Options&... options) {
  const VarianceSettings settings{option_or(ddof(0), options...).value, root};
  const auto with_settings = [&]<class Reducer>(Reducer /*blank*/) { return Reducer{{}, settings}; };
  return reduce_squares<Variance, SafeVariance>(op, a, axes, with_settings, options...);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
