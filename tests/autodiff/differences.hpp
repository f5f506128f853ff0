// Holds a function's gradients to finite differences, on random views.
#pragma once

#include <complex>
#include <functional>
#include <vector>

#include "support/check.hpp"
#include "tenspan/autodiff.hpp"

namespace tenspan_test {

template <class T = double>
using Variable = ts::Variable<T, Space>;

using Variables = std::vector<Variable<>>;
using Shapes = std::vector<Integers>;

/// Values that never tie, and that stay clear of zero.
inline constexpr Fill positive{.low = 0.2, .high = 0.9, .step = 0};
inline constexpr Fill either_sign{.low = -2, .high = 2, .step = 0};

template <class T = double>
Tensor<const T> random_view(Random& random, const Integers& shape, const Fill& fill = either_sign) {
  random.vary_every_axis();
  return place_input(random, random.array(dtype_of<T>, shape, fill), dtype_of<T>).template as<const T>();
}

template <class T = double>
void expect_gradients(
    const char* label, const Shapes& shapes, const Fill& fill,
    const std::type_identity_t<std::function<Variable<T>(const std::vector<Variable<T>>&)>>& function) {
  for_trials(label, is_device ? 1 : 3, [&](Random& random) {
    std::vector<Variable<T>> inputs;
    for (const Integers& shape : shapes) inputs.emplace_back(random_view<T>(random, shape, fill));
    const ts::GradientCheck found =
        ts::detail::autodiff::GradientChecker<Variable<T>, T, Space>(function, {}).run(inputs);
    EXPECT_TRUE(found.passed) << found.message;
  });
}

/// The expression is in terms of the variables `x[0]`, `x[1]` and so on.
#define EXPECT_GRADIENTS_IN(T, shapes, fill, ...) \
  expect_gradients<T>(#__VA_ARGS__, shapes, fill, [&](const std::vector<Variable<T>>& x) { return __VA_ARGS__; })

#define EXPECT_GRADIENTS(shapes, ...) EXPECT_GRADIENTS_IN(double, shapes, either_sign, __VA_ARGS__)

inline Tensor<int64_t> indices(const Integers& shape, const Values& values) { return make<int64_t>(shape, values); }

/// Several results as one.
inline Variable<> together(const Variables& parts) {
  Variables lines;
  for (const Variable<>& part : parts) lines.push_back(ts::ravel(part));
  return ts::concatenate(lines);
}

}  // namespace tenspan_test
