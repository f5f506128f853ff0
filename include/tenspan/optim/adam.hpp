#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "tenspan/optim/optimizer.hpp"

namespace tenspan {
namespace optim {

/// The settings of `Adam`.
struct AdamOptions {
  /// The learning rate.
  double rate = 0.001;
  /// How much of the mean gradient a step keeps.
  double beta1 = 0.9;
  /// How much of the mean square a step keeps.
  double beta2 = 0.999;
  /// Added to the root of the corrected mean square.
  double epsilon = 1e-8;
  /// This much of each weight is added to its gradient.
  double weight_decay = 0;
  /// Makes the decay shrink the weight directly instead, as AdamW does.
  bool decoupled = false;
};

/// Some of `AdamOptions`, for `set_options`. Those left out keep their values.
struct AdamChanges {
  std::optional<double> rate{};
  std::optional<double> beta1{};
  std::optional<double> beta2{};
  std::optional<double> epsilon{};
  std::optional<double> weight_decay{};
  std::optional<bool> decoupled{};
};

}  // namespace optim

namespace detail::inline TENSPAN_BUILD {

struct AdamMethod {
  using Options = optim::AdamOptions;
  using Changes = optim::AdamChanges;
  static constexpr const char* name = "adam";
  static constexpr const char* state_names[] = {"mean", "mean_square"};

  static void each_option(const auto& visit, auto&... sets) {
    visit("rate", sets.rate...);
    visit("beta1", sets.beta1...);
    visit("beta2", sets.beta2...);
    visit("epsilon", sets.epsilon...);
    visit("weight_decay", sets.weight_decay...);
    visit("decoupled", sets.decoupled...);
  }

  static void check(const Options& options) {
    check_option(name, "rate", options.rate);
    check_option(name, "beta1", options.beta1, options.beta1 < 1, "at least 0 and less than 1");
    check_option(name, "beta2", options.beta2, options.beta2 < 1, "at least 0 and less than 1");
    check_option(name, "epsilon", options.epsilon, options.epsilon > 0, "finite and positive");
    check_option(name, "weight_decay", options.weight_decay);
  }

  static std::size_t state_count(const Options& /*options*/) { return 2; }

  static auto first_state(const Options& /*options*/, const auto& weights, std::size_t /*index*/) {
    return uniform_state(name, weights, 0);
  }

  template <class Weight, class T = compute_t<Weight>>
  static void with_rule(const Options& options, const Progress& progress, const auto& use) {
    const auto unbiased_share = [&](double beta) { return 1 - std::pow(beta, static_cast<double>(progress.step)); };
    use(AdamRule<T>{.corrected_rate = T(options.rate / unbiased_share(options.beta1)),
                    .root_correction = T(1 / std::sqrt(unbiased_share(options.beta2))),
                    .first_share = T(1 - options.beta1),
                    .second_share = T(1 - options.beta2),
                    .beta2 = T(options.beta2),
                    .epsilon = T(options.epsilon),
                    .coupled_decay = T(options.decoupled ? 0 : options.weight_decay),
                    .kept_share = T(options.decoupled ? 1 - options.rate * options.weight_decay : 1)});
  }
};

}  // namespace detail::inline TENSPAN_BUILD

TENSPAN_INSTANCE(class detail::exposed::Optimizer<detail::AdamMethod, float, Host>);

namespace optim::inline TENSPAN_BUILD {

/// Adam or AdamW, by the rules of PyTorch. The correction for bias counts all steps, whichever rows they named.
template <class T, Space S = Host>
class Adam : public detail::exposed::Optimizer<detail::AdamMethod, T, S> {
 public:
  using detail::exposed::Optimizer<detail::AdamMethod, T, S>::Optimizer;
};

}  // namespace optim::inline TENSPAN_BUILD
}  // namespace tenspan
