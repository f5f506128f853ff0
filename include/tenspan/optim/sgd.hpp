#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "tenspan/optim/optimizer.hpp"

namespace tenspan {
namespace optim {

/// The settings of `Sgd`.
struct SgdOptions {
  /// The learning rate.
  double rate = 0.01;
  /// How much of the velocity a step keeps before it adds the gradient.
  double momentum = 0;
  /// This much of each weight is added to its gradient.
  double weight_decay = 0;
  /// Steps along the gradient plus `momentum` times the new velocity, instead of along that velocity.
  bool nesterov = false;
};

/// Some of `SgdOptions`, for `set_options`. Those left out keep their values.
struct SgdChanges {
  std::optional<double> rate{};
  std::optional<double> momentum{};
  std::optional<double> weight_decay{};
  std::optional<bool> nesterov{};
};

}  // namespace optim

namespace detail::inline TENSPAN_BUILD {

struct SgdMethod {
  using Options = optim::SgdOptions;
  using Changes = optim::SgdChanges;
  static constexpr const char* name = "sgd";
  static constexpr const char* state_names[] = {"velocity"};

  static void each_option(const auto& visit, auto&... sets) {
    visit("rate", sets.rate...);
    visit("momentum", sets.momentum...);
    visit("weight_decay", sets.weight_decay...);
    visit("nesterov", sets.nesterov...);
  }

  static void check(const Options& options) {
    check_option(name, "rate", options.rate);
    check_option(name, "momentum", options.momentum);
    check_option(name, "weight_decay", options.weight_decay);
  }

  static std::size_t state_count(const Options& options) { return options.momentum > 0 ? 1 : 0; }

  static auto first_state(const Options& /*options*/, const auto& weights, std::size_t /*index*/) {
    return uniform_state(name, weights, 0);
  }

  template <class Weight, class T = compute_t<Weight>>
  static void with_rule(const Options& options, const Progress& /*progress*/, const auto& use) {
    if (options.momentum == 0) return use(SgdRule<T, false>{T(options.rate), T(options.weight_decay), 0, false});
    use(SgdRule<T, true>{T(options.rate), T(options.weight_decay), T(options.momentum), options.nesterov});
  }
};

}  // namespace detail::inline TENSPAN_BUILD

TENSPAN_INSTANCE(class detail::exposed::Optimizer<detail::SgdMethod, float, Host>);

namespace optim::inline TENSPAN_BUILD {

/// Stochastic gradient descent, by the rule of PyTorch. With no momentum it keeps no state.
template <class T, Space S = Host>
class Sgd : public detail::exposed::Optimizer<detail::SgdMethod, T, S> {
 public:
  using detail::exposed::Optimizer<detail::SgdMethod, T, S>::Optimizer;
};

}  // namespace optim::inline TENSPAN_BUILD
}  // namespace tenspan
