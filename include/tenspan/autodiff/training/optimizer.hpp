#pragma once

#include <map>
#include <string>

#include "tenspan/autodiff/gradients.hpp"
#include "tenspan/autodiff/training/parameters.hpp"
#include "tenspan/optim/adagrad.hpp"
#include "tenspan/optim/adam.hpp"
#include "tenspan/optim/ftrl.hpp"
#include "tenspan/optim/sgd.hpp"

namespace tenspan {
namespace detail::autodiff::inline TENSPAN_BUILD {

AdagradMethod method_for(const optim::AdagradOptions&);
AdamMethod method_for(const optim::AdamOptions&);
FtrlMethod method_for(const optim::FtrlOptions&);
SgdMethod method_for(const optim::SgdOptions&);

}  // namespace detail::autodiff::inline TENSPAN_BUILD

namespace optim::inline TENSPAN_BUILD {

/// Updates a whole set of parameters, by the method that its options are for:
/// `optim::Optimizer optimizer(parameters, optim::AdamOptions{.rate = 0.01})`.
template <class Options, class T = float, Space S = Host>
class Optimizer {
  using Method = decltype(detail::autodiff::method_for(std::declval<Options>()));
  using One = detail::exposed::Optimizer<Method, T, S>;

 public:
  /// Shares the set, and so also trains what is added to it later. Throws ValueError for an option out of range.
  explicit Optimizer(const nn::Parameters<T, S>& parameters, const Options& options = {})
      : parameters_(parameters), options_(options) {
    Method::check(options);
    take_in_new_parameters();
  }

  /// Updates each parameter that has a gradient, dense or sparse. Throws ValueError if none has.
  void step(const Gradients& gradients) {
    take_in_new_parameters();
    bool has_any = false;
    for (auto& [name, one] : each_) {
      const Variable<T, S>& variable = parameters_[name];
      if (!gradients.contains(variable)) continue;
      gradients.is_sparse(variable) ? one.step(gradients.sparse(variable)) : one.step(gradients[variable]);
      has_any = true;
    }
    if (!has_any) detail::fail<ValueError>("step: none of these gradients is for one of the optimizer's parameters");
  }

  /// The settings now in force.
  [[nodiscard]] Options options() const { return options_; }

  /// Changes the settings that it names, as in `set_options({.rate = 0.05})`. The others keep their values.
  void set_options(const typename Method::Changes& changes) {
    Options options = options_;
    Method::each_option([](const char* /*name*/, auto& value, const auto& given) { value = given.value_or(value); },
                        options, changes);
    set_options(options);
  }

  /// Replaces every setting. It is a template so that a list in braces means the changes.
  template <std::same_as<Options> Whole>
  void set_options(const Whole& options) {
    Method::check(options);
    for (auto& entry : each_) entry.second.set_options(options);
    options_ = options;
  }

  /// A whole checkpoint, as host copies: the parameters under their own names, and its state for each under
  /// `optimizer.<name>.`.
  [[nodiscard]] NamedTensors state() const {
    take_in_new_parameters();
    NamedTensors named;
    for (const auto& [name, parameter] : parameters_) {
      if (parameter.variable.is_constant()) {
        named[name] = to<Host>(parameter.tensor);
        continue;
      }
      NamedTensors own = each_.at(name).state(prefix_of(name));
      named[name] = own.extract(weights_of(name)).mapped();
      named.merge(own);
    }
    return named;
  }

  /// Goes back to what `state` gave, parameters and options included. If anything is missing or does not fit, it throws
  /// and changes nothing.
  void load_state(NamedTensors named) {
    take_in_new_parameters();
    parameters_.check_state(named);
    for (const auto& [name, one] : each_) {
      named[weights_of(name)] = named.at(name);
      one.check_state(named, prefix_of(name));
    }
    for (const auto& [name, parameter] : parameters_) {
      if (parameter.variable.is_constant()) to<S>(named.at(name).template as<const T>(), into(parameter.tensor));
    }
    for (auto& [name, one] : each_) {
      one.load_state(named, prefix_of(name));
      options_ = one.options();
    }
  }

 private:
  static std::string prefix_of(const std::string& name) { return "optimizer." + name + "."; }
  static std::string weights_of(const std::string& name) {
    return detail::StateNames<Method>(prefix_of(name)).of("weights");
  }

  void take_in_new_parameters() const {
    for (const auto& [name, parameter] : parameters_) {
      if (!parameter.variable.is_constant()) each_.try_emplace(name, parameter.tensor, options_);
    }
  }

  nn::Parameters<T, S> parameters_;
  Options options_;
  mutable std::map<std::string, One> each_;
};

}  // namespace optim::inline TENSPAN_BUILD
}  // namespace tenspan
