#pragma once

// A check of gradients against finite differences.

#include <cmath>
#include <complex>
#include <cstdint>
#include <string>
#include <vector>

#include "tenspan/autodiff/gradients.hpp"
#include "tenspan/random/distributions.hpp"

namespace tenspan {

/// The settings of `check_gradients`.
struct CheckOptions {
  /// How far each element is moved, either way.
  double step = 1e-6;
  /// The two may differ by this, plus `rtol` times the finite difference.
  double atol = 1e-6;
  /// See `atol`.
  double rtol = 1e-5;
};

/// What `check_gradients` found.
struct GradientCheck {
  /// Whether every element agreed.
  bool passed = true;
  /// If not, the first that did not, with both values.
  std::string message = {};

  /// The same as `passed`.
  explicit operator bool() const { return passed; }
};

namespace detail::autodiff::inline TENSPAN_BUILD {

/// Compares the two slopes of the sum of a function's result times some fixed random numbers.
template <class Result, class T, class S>
class GradientChecker {
  static_assert(std::same_as<real_t<T>, double>, "finite differences need double: convert the inputs with astype");

 public:
  using Inputs = std::vector<Variable<T, S>>;

  GradientChecker(FunctionRef<Result(const Inputs&)> function, const CheckOptions& options)
      : function_(function), options_(options) {}

  [[gnu::noinline]] GradientCheck run(const Inputs& inputs) {
    const Result result = function_(inputs);
    seed_ = random_seed(result.shape());
    const Gradients gradients =
        result.is_constant() ? Gradients() : backward(result, to<space_t<Result>>(seed_, on_device(result.device())));
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      const std::vector<T> found = to_vector(gradients[inputs[input]]);
      for (std::size_t position = 0; position < found.size(); ++position) {
        const T expected = difference_at(inputs, input, position);
        if (std::abs(found[position] - expected) <= options_.atol + options_.rtol * std::abs(expected)) continue;
        return {false, fill_in("element {} of input {} has the gradient {}, but finite differences give {}", position,
                               input, text_of(found[position]), text_of(expected))};
      }
    }
    return {};
  }

 private:
  using Output = element_t<Result>;

  static std::string text_of(double value) { return describe(value); }
  static std::string text_of(std::complex<double> value) { return fill_in("({}, {})", value.real(), value.imag()); }

  static Tensor<Output> random_seed(const Shape& shape) {
    const auto seed = empty<Output>(shape);
    const random::Generator generator;
    for (std::uint64_t position = 0; Output& value : seed.span()) {
      const random::Block block = generator.block(position++);
      value = static_cast<Output>(0.5F + block.uniform(0));
      if constexpr (Complex<Output>) value.imag(0.5F - block.uniform(1));
    }
    return seed;
  }

  T difference_at(const Inputs& inputs, std::size_t input, std::size_t position) const {
    const auto along = [&](T step) {
      const std::vector<Output> above = moved(inputs, input, position, step);
      const std::vector<Output> below = moved(inputs, input, position, -step);
      double total = 0;
      for (std::size_t index = 0; index < above.size(); ++index) {
        if constexpr (Complex<Output>) {
          total += static_cast<double>((std::conj(seed_.data()[index]) * (above[index] - below[index])).real());
        } else {
          total += static_cast<double>(seed_.data()[index] * (above[index] - below[index]));
        }
      }
      return total / (2 * options_.step);
    };
    if constexpr (Complex<T>) {
      return {along({options_.step, 0}), along({0, options_.step})};
    } else {
      return along(options_.step);
    }
  }

  std::vector<Output> moved(Inputs inputs, std::size_t input, std::size_t position, T step) const {
    const auto values = to<Host>(inputs[input].value());
    values.data()[position] += step;
    for (Variable<T, S>& each : inputs) each = detach(each);
    inputs[input] = detach(to<S>(values, on_device(inputs[input].device())));
    return to_vector(function_(inputs).value());
  }

  FunctionRef<Result(const Inputs&)> function_;
  CheckOptions options_;
  Tensor<Output> seed_;
};

}  // namespace detail::autodiff::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// Compares the gradients of `function(variables...)` with central differences, at every element of some tensors of
/// `double` or `std::complex<double>`. It runs the function twice for each, so keep them small.
template <class Function, class T, class S, class... More>
GradientCheck check_gradients(const CheckOptions& options, const Function& function, const Tensor<T, Dense<S>>& first,
                              const More&... more) {
  using Input = Variable<std::remove_const_t<T>, S>;
  const auto call = [&](const std::vector<Input>& inputs) {
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      return function(inputs[Index]...);
    }(std::make_index_sequence<1 + sizeof...(More)>{});
  };
  using Result = decltype(call({}));
  return detail::autodiff::GradientChecker<Result, std::remove_const_t<T>, S>(call, options)
      .run({Input(first), Input(more)...});
}

/// The same with the default settings.
template <class Function, class T, class S, class... More>
GradientCheck check_gradients(const Function& function, const Tensor<T, Dense<S>>& first, const More&... more) {
  return check_gradients(CheckOptions{}, function, first, more...);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
