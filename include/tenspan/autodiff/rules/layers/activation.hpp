#pragma once

// The rules in this folder call kernels, so they are for typed values alone. The registry has them for each type.

#include <cstdint>

#include "tenspan/autodiff/rules/call.hpp"
#include "tenspan/cpu/layers/gradients/activation.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

template <class T>
struct CarryBackOne {
  struct Visit {
    template <class Function>
    TENSPAN_ANYWHERE void operator()(const Function& function) const {
      gradient = function.carry_back(x, gradient);
    }

    T x;
    T& gradient;
  };

  TENSPAN_HOST_DEVICE T operator()(T x, T gradient) const {
    with_activation<T>(activation, Visit{x, gradient});
    return gradient;
  }

  ActivationSetting activation;
};

/// The gradient for an activation's input.
template <class T, class S>
DenseIn<T, S> carried_back(const ActivationSetting& activation, const DenseIn<T, S>& input, DenseIn<T, S> gradient) {
  if constexpr (HostAccessible<S>) {
    if (!gradient.is_contiguous()) gradient = clone(gradient);
    const DenseIn<T, S> result = gradient.memory().is_exclusive() ? gradient : empty_like(gradient);
    const DenseIn<T, S> values = ascontiguousarray(input);
    Partition(result.size(), 2).run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
      chosen<SlopeLoop<T>>().run(activation, values.data() + begin, gradient.data() + begin, result.data() + begin,
                                 end - begin);
    });
    return result;
  } else {
    return apply_typed<T, S, T, T>("backward", CarryBackOne<T>{activation}, NewResult{}, input, std::move(gradient));
  }
}

/// An activation at the end of an op. A clip's result tells its slope, and any other needs what it was applied to.
struct FinalActivation {
  [[nodiscard]] bool needs_input() const {
    return setting.kind != ActivationKind::none && setting.kind != ActivationKind::clip;
  }

  [[nodiscard]] Reads reads() const {
    return needs_input() ? all_inputs : setting.kind == ActivationKind::clip ? output_bit(0) : 0;
  }

  /// The gradient for what it was applied to, which `find_input` gives.
  auto gradient(const auto& call, const auto& find_input) const {
    if (setting.kind == ActivationKind::none) return call.last_gradient();
    return carried_back(setting, needs_input() ? find_input() : call.output(), call.last_gradient());
  }

  ActivationSetting setting;
};

struct ActivationRule {
  [[nodiscard]] Reads reads(std::size_t /*input*/) const { return activation.reads(); }

  void operator()(const auto& call) const {
    call.give(0, activation.gradient(call, [&] { return call.input(0); }));
  }

  FinalActivation activation;
};

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD
