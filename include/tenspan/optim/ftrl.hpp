#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#include "tenspan/optim/optimizer.hpp"

namespace tenspan {
namespace optim {

/// The settings of `Ftrl`.
struct FtrlOptions {
  /// The learning rate of a weight is `alpha / (beta + sqrt(sum of its squared gradients))`.
  double alpha = 0.1;
  /// See `alpha`. It may be zero only if `l2` is not.
  double beta = 1;
  /// The strength of the penalty on magnitudes.
  double l1 = 0;
  /// The strength of the penalty on half the squares. TensorFlow counts its own twice.
  double l2 = 0;
};

/// Some of `FtrlOptions`, for `set_options`. Those left out keep their values.
struct FtrlChanges {
  std::optional<double> alpha{};
  std::optional<double> beta{};
  std::optional<double> l1{};
  std::optional<double> l2{};
};

}  // namespace optim

namespace detail::inline TENSPAN_BUILD {

/// The `z` from which the formula gives a weight while `n` is zero.
template <class T>
struct WarmStart {
  TENSPAN_HOST_DEVICE T operator()(T weight) const { return formula.z_for(weight, T(0)); }

  FtrlFormula<T> formula;
};

/// A weight as the last step left it, or NaN if someone has written it since.
template <class T>
struct LastWeight {
  TENSPAN_HOST_DEVICE T operator()(T weight, T z, T n) const {
    return formula.gives(weight, z, square_root(n)) ? weight : not_a_number<T>;
  }

  FtrlFormula<T> formula;
};

struct FtrlMethod {
  using Options = optim::FtrlOptions;
  using Changes = optim::FtrlChanges;
  static constexpr const char* name = "ftrl";
  static constexpr const char* state_names[] = {"z", "n", "last_weights"};

  static void each_option(const auto& visit, auto&... sets) {
    visit("alpha", sets.alpha...);
    visit("beta", sets.beta...);
    visit("l1", sets.l1...);
    visit("l2", sets.l2...);
  }

  static void check(const Options& options) {
    check_option(name, "alpha", options.alpha, options.alpha > 0, "finite and positive");
    check_option(name, "beta", options.beta);
    check_option(name, "l1", options.l1);
    check_option(name, "l2", options.l2);
    check_option(name, "beta", options.beta, options.beta > 0 || options.l2 > 0, "positive where l2 is zero");
  }

  static std::size_t state_count(const Options& /*options*/) { return 2; }

  template <class T, class S>
  static auto first_state(const Options& options, const DenseIn<T, S>& weights, std::size_t index) {
    if (index == 1) return uniform_state(name, weights, 0);
    return apply_into<compute_t<T>, S>(name, WarmStart<compute_t<T>>{formula_for<T>(options)}, NewResult{},
                                       weights.shape(), const_span(weights));
  }

  /// The third state, as of the options that are about to change.
  template <class T, class S, class State>
  static auto last_weights(const Options& options, const DenseIn<T, S>& weights, const State& z, const State& n) {
    return apply_into<compute_t<T>, S>(name, LastWeight<compute_t<T>>{formula_for<T>(options)}, NewResult{},
                                       weights.shape(), const_span(weights), const_span(z), const_span(n));
  }

  template <class Weight, class T = compute_t<Weight>>
  static FtrlFormula<T> formula_for(const Options& options) {
    using Limits = std::numeric_limits<Weight>;
    // Subnormal arithmetic is slow, and only float16 has weights that small in earnest.
    const T least_weight =
        std::same_as<Weight, float16> ? T(0x1p-24) : smallest_normal<T> / std::numeric_limits<T>::epsilon();
    return {T(1 / options.alpha), T(options.l1), T(options.beta / options.alpha + options.l2), T(Limits::epsilon()) / 2,
            least_weight};
  }

  template <class Weight, class T = compute_t<Weight>>
  static void with_rule(const Options& options, const Progress& progress, const auto& use) {
    if (progress.states > 2) return use(FtrlRule<T, true>{formula_for<Weight>(options)});
    use(FtrlRule<T, false>{formula_for<Weight>(options)});
  }
};

}  // namespace detail::inline TENSPAN_BUILD

TENSPAN_INSTANCE(class detail::exposed::Optimizer<detail::FtrlMethod, float, Host>);

namespace optim::inline TENSPAN_BUILD {

/// FTRL-Proximal (McMahan et al. 2013, algorithm 1), which sets many weights to exactly zero. It goes on from the
/// weights as it finds them, at first or after you have written them, by choosing the state from which they follow.
template <class T, Space S = Host>
class Ftrl : public detail::exposed::Optimizer<detail::FtrlMethod, T, S> {
 public:
  using detail::exposed::Optimizer<detail::FtrlMethod, T, S>::Optimizer;
};

}  // namespace optim::inline TENSPAN_BUILD
}  // namespace tenspan
