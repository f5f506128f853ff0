#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "tenspan/optim/optimizer.hpp"

namespace tenspan {
namespace optim {

/// The settings of `Adagrad`.
struct AdagradOptions {
  /// The learning rate.
  double rate = 0.01;
  /// This much of each weight is added to its gradient, before that is squared.
  double weight_decay = 0;
  /// Added to the root of the sum of squares.
  double epsilon = 1e-10;
  /// What each sum of squares starts from.
  double initial_accumulator = 0;
};

/// Some of `AdagradOptions`, for `set_options`. Those left out keep their values.
struct AdagradChanges {
  std::optional<double> rate{};
  std::optional<double> weight_decay{};
  std::optional<double> epsilon{};
  std::optional<double> initial_accumulator{};
};

}  // namespace optim

namespace detail::inline TENSPAN_BUILD {

struct AdagradMethod {
  using Options = optim::AdagradOptions;
  using Changes = optim::AdagradChanges;
  static constexpr const char* name = "adagrad";
  static constexpr const char* state_names[] = {"accumulator"};

  static void each_option(const auto& visit, auto&... sets) {
    visit("rate", sets.rate...);
    visit("weight_decay", sets.weight_decay...);
    visit("epsilon", sets.epsilon...);
    visit("initial_accumulator", sets.initial_accumulator...);
  }

  static void check(const Options& options) {
    check_option(name, "rate", options.rate);
    check_option(name, "weight_decay", options.weight_decay);
    check_option(name, "initial_accumulator", options.initial_accumulator);
    check_option(name, "epsilon", options.epsilon, options.epsilon > 0, "positive");
  }

  static std::size_t state_count(const Options& /*options*/) { return 1; }

  static auto first_state(const Options& options, const auto& weights, std::size_t /*index*/) {
    return uniform_state(name, weights, options.initial_accumulator);
  }

  template <class Weight, class T = compute_t<Weight>>
  static void with_rule(const Options& options, const Progress& /*progress*/, const auto& use) {
    use(AdagradRule<T>{T(options.rate), T(options.weight_decay), T(options.epsilon)});
  }
};

}  // namespace detail::inline TENSPAN_BUILD

TENSPAN_INSTANCE(class detail::exposed::Optimizer<detail::AdagradMethod, float, Host>);

namespace optim::inline TENSPAN_BUILD {

/// Adagrad, by the rule of PyTorch.
template <class T, Space S = Host>
class Adagrad : public detail::exposed::Optimizer<detail::AdagradMethod, T, S> {
 public:
  using detail::exposed::Optimizer<detail::AdagradMethod, T, S>::Optimizer;
};

}  // namespace optim::inline TENSPAN_BUILD
}  // namespace tenspan
