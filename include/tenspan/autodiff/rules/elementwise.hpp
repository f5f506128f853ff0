#pragma once

// At a tie or a kink, each rule is PyTorch's. So is the convention for complex numbers: a gradient is that for the real
// part, plus i times that for the imaginary part. A slope is therefore taken at the conjugate.

#include <numbers>

#include "tenspan/autodiff/rules/call.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

/// The quotient, or zero where the divisor is.
template <class Value>
Value ratio_or_zero(const Value& dividend, const Value& divisor) {
  return where(divisor == 0, 0, dividend / divisor);
}

/// By recurrence up to where the asymptotic series serves, and by reflection for what is not positive.
template <class Value>
Value digamma(const Value& given) {
  const auto is_reflected = given <= 0;
  Value x = where(is_reflected, 1 - given, given);
  Value total = where(is_reflected, -std::numbers::pi / tan((given - rint(given)) * std::numbers::pi), 0);
  for (int step = 0; step < 12; ++step) {
    total = std::move(total) - reciprocal(x);
    x = std::move(x) + 1;
  }
  const Value small = reciprocal(square(x));
  const Value series = (1.0 / 120 - (1.0 / 252 - (1.0 / 240 - small / 132) * small) * small) * small - 1.0 / 12;
  return std::move(total) + log(x) - 0.5 / x + series * small;
}

/// For a cast, a copy or a move, after which `give` converts back.
struct IdentityRule : Reading<0> {
  void operator()(const auto& call) const { call.give(0, call.last_gradient()); }
};

/// For a function that is flat wherever it has a slope.
struct FlatRule : Reading<0> {
  void operator()(const auto& call) const {
    for (std::size_t input = 0; input < call.input_count(); ++input) {
      if (call.wants(input)) call.give(input, zeros_beside(call.gradient(), call.shape(input)));
    }
  }
};

// A rule of one input, from its slope in terms of that input `x`, or of the result `y`.
#define TENSPAN_SLOPE(Rule, bit, name, source, ...)       \
  struct Rule : Reading<bit(0)> {                         \
    void operator()(const auto& call) const {             \
      const auto name = conjugate(call.source(0));        \
      call.give(0, call.last_gradient() * (__VA_ARGS__)); \
    }                                                     \
  };
#define TENSPAN_SLOPE_AT_X(Rule, ...) TENSPAN_SLOPE(Rule, input_bit, x, input, __VA_ARGS__)
#define TENSPAN_SLOPE_AT_Y(Rule, ...) TENSPAN_SLOPE(Rule, output_bit, y, output, __VA_ARGS__)

TENSPAN_SLOPE_AT_X(SquareRule, x + x)
TENSPAN_SLOPE_AT_Y(SqrtRule, 0.5 / y)
TENSPAN_SLOPE_AT_Y(CbrtRule, (1.0 / 3) / square(y))
TENSPAN_SLOPE_AT_Y(ReciprocalRule, -square(y))
TENSPAN_SLOPE_AT_Y(ExpRule, y)
TENSPAN_SLOPE_AT_Y(Exp2Rule, std::numbers::ln2* y)
TENSPAN_SLOPE_AT_X(Expm1Rule, exp(x))
TENSPAN_SLOPE_AT_X(LogRule, reciprocal(x))
TENSPAN_SLOPE_AT_X(Log2Rule, std::numbers::log2e / x)
TENSPAN_SLOPE_AT_X(Log10Rule, std::numbers::log10e / x)
TENSPAN_SLOPE_AT_X(Log1pRule, reciprocal(x + 1))
TENSPAN_SLOPE_AT_X(SinRule, cos(x))
TENSPAN_SLOPE_AT_X(CosRule, -sin(x))
TENSPAN_SLOPE_AT_Y(TanRule, square(y) + 1)
TENSPAN_SLOPE_AT_X(ArcsinRule, reciprocal(sqrt((1 - x) * (1 + x))))
TENSPAN_SLOPE_AT_X(ArccosRule, -1 / sqrt((1 - x) * (1 + x)))
TENSPAN_SLOPE_AT_X(ArctanRule, reciprocal(square(x) + 1))
TENSPAN_SLOPE_AT_X(SinhRule, cosh(x))
TENSPAN_SLOPE_AT_X(CoshRule, sinh(x))
TENSPAN_SLOPE_AT_Y(TanhRule, 1 - square(y))
TENSPAN_SLOPE_AT_X(ArcsinhRule, reciprocal(sqrt(square(x) + 1)))
TENSPAN_SLOPE_AT_X(ArccoshRule, reciprocal(sqrt(x - 1) * sqrt(x + 1)))
TENSPAN_SLOPE_AT_X(ArctanhRule, reciprocal((1 - x) * (1 + x)))
TENSPAN_SLOPE_AT_Y(SigmoidRule, (1 - y) * y)
TENSPAN_SLOPE_AT_X(ErfRule, exp(-square(x)) * (2 * std::numbers::inv_sqrtpi))
TENSPAN_SLOPE_AT_X(ErfcRule, exp(-square(x)) * (-2 * std::numbers::inv_sqrtpi))
TENSPAN_SLOPE_AT_Y(ErfinvRule, exp(square(y)) * (0.5 / std::numbers::inv_sqrtpi))
TENSPAN_SLOPE_AT_X(LgammaRule, digamma(x))

#undef TENSPAN_SLOPE_AT_Y
#undef TENSPAN_SLOPE_AT_X
#undef TENSPAN_SLOPE

struct NegativeRule : Reading<0> {
  void operator()(const auto& call) const { call.give(0, -call.last_gradient()); }
};

struct ConjugateRule : Reading<0> {
  void operator()(const auto& call) const { call.give(0, conjugate(call.last_gradient())); }
};

struct ImagRule : Reading<0> {
  void operator()(const auto& call) const { call.give(0, times_i(call.gradient())); }
};

struct AbsRule : Reading<input_bit(0)> {
  void operator()(const auto& call) const {
    const auto x = call.input(0);
    call.give(0, sign(x) * as_type_of(call.gradient(), x));
  }
};

struct AngleRule : Reading<input_bit(0)> {
  void operator()(const auto& call) const {
    const auto x = call.input(0);
    call.give(0, times_i(ratio_or_zero(as_type_of(call.gradient(), x), conjugate(x))));
  }
};

/// Only the part of the gradient that turns a complex number counts.
struct SignRule : Reading<input_bit(0)> {
  void operator()(const auto& call) const {
    const auto x = call.input(0);
    const auto gradient = call.gradient();
    const auto turning = gradient - square(sign(x)) * conjugate(gradient);
    call.give(0, ratio_or_zero(turning, as_type_of(abs(x) * 2, x)));
  }
};

struct ReluRule : Reading<output_bit(0)> {
  void operator()(const auto& call) const { call.give(0, where(call.output() <= 0, 0, call.last_gradient())); }
};

struct NanToNumRule : Reading<input_bit(0)> {
  void operator()(const auto& call) const { call.give(0, where(isfinite(call.input(0)), call.last_gradient(), 0)); }
};

// A rule of two inputs `a()` and `b()` and the result `y()`: for each, what it reads and its gradient in terms of `g`.
#define TENSPAN_PAIR(Rule, first_reads, first, second_reads, second)                                     \
  struct Rule {                                                                                          \
    static constexpr Reads reads(std::size_t input) {                                                    \
      [[maybe_unused]] constexpr Reads a = input_bit(0), b = input_bit(1), y = output_bit(0);            \
      return input == 0 ? (first_reads) : (second_reads);                                                \
    }                                                                                                    \
    void operator()(const auto& call) const {                                                            \
      [[maybe_unused]] const auto a = [&] { return conjugate(call.input(0)); };                          \
      [[maybe_unused]] const auto b = [&] { return conjugate(call.input(1)); };                          \
      [[maybe_unused]] const auto y = [&] { return conjugate(call.output()); };                          \
      const auto given = [&](bool is_last) { return is_last ? call.last_gradient() : call.gradient(); }; \
      if (call.wants(1)) call.give(1, [&](auto g) { return second; }(given(!call.wants(0))));            \
      if (call.wants(0)) call.give(0, [&](auto g) { return first; }(given(true)));                       \
    }                                                                                                    \
  };

// clang-format off
TENSPAN_PAIR(AddRule,
             0, g,
             0, g)
TENSPAN_PAIR(SubtractRule,
             0, g,
             0, -std::move(g))
TENSPAN_PAIR(MultiplyRule,
             b, std::move(g) * b(),
             a, std::move(g) * a())
TENSPAN_PAIR(DivideRule,
             b, std::move(g) / b(),
             a | b, -std::move(g) * (a() / b()) / b())
TENSPAN_PAIR(RemainderRule,
             0, g,
             a | b, -std::move(g) * floor_divide(a(), b()))
TENSPAN_PAIR(FmodRule,
             0, g,
             a | b, -std::move(g) * trunc(a() / b()))
TENSPAN_PAIR(PowerRule,
             a | b, where(b() == 0, 0, std::move(g) * b() * pow(a(), b() - 1)),
             a | b | y, where(a() == 0 && real(b()) >= 0, 0, std::move(g) * y() * log(a())))
TENSPAN_PAIR(CopysignRule,
             a | y, std::move(g) * sign(a()) * sign(y()),
             0, zeros_beside(g, g.shape()))
TENSPAN_PAIR(HypotRule,
             a | y, std::move(g) * ratio_or_zero(a(), y()),
             b | y, std::move(g) * ratio_or_zero(b(), y()))
TENSPAN_PAIR(Arctan2Rule,
             a | b, std::move(g) * ratio_or_zero(ratio_or_zero(b(), hypot(a(), b())), hypot(a(), b())),
             a | b, -std::move(g) * ratio_or_zero(ratio_or_zero(a(), hypot(a(), b())), hypot(a(), b())))
TENSPAN_PAIR(LogAddExpRule,
             a | b, std::move(g) * where(a() == b(), 0.5, sigmoid(a() - b())),
             a | b, std::move(g) * where(a() == b(), 0.5, sigmoid(b() - a())))
TENSPAN_PAIR(PreluRule,
             a | b, where(a() > 0, g, g * b()),
             a, where(a() > 0, 0, std::move(g) * a()))
// clang-format on

#undef TENSPAN_PAIR

/// For the `maximum` or `minimum` of any number of inputs. Those that tie share the gradient.
struct ExtremeOfInputsRule : Reading<everything> {
  void operator()(const auto& call) const {
    const auto result = call.output();
    const auto wins = [&](std::size_t input) { return call.input(input) == result || isnan(result); };
    auto ties = zeros_beside(result, result.shape());
    for (std::size_t input = 0; input < call.input_count(); ++input)
      ties = std::move(ties) + as_type_of(call.input(input) == result, result);
    const auto share = call.last_gradient() / where(ties == 0, 1, ties);
    for (std::size_t input = 0; input < call.input_count(); ++input) {
      if (call.wants(input)) call.give(input, where(wins(input), share, 0));
    }
  }
};

/// Either bound may be left out. An element that lies on one keeps its gradient.
struct ClipRule : Reading<all_inputs> {
  void operator()(const auto& call) const {
    auto gradient = call.last_gradient();
    const auto x = call.input(0);
    if (call.has(2)) {
      const auto high = call.input(2);
      const auto is_above = call.has(1) ? x > high || call.input(1) > high : x > high;
      if (call.wants(2)) call.give(2, where(is_above, gradient, 0));
      gradient = where(is_above, 0, std::move(gradient));
    }
    if (call.has(1)) {
      const auto is_below = x < call.input(1);
      if (call.wants(1)) call.give(1, where(is_below, gradient, 0));
      gradient = where(is_below, 0, std::move(gradient));
    }
    if (call.wants(0)) call.give(0, where(isnan(x), 0, std::move(gradient)));
  }
};

struct WhereRule : Reading<input_bit(0)> {
  void operator()(const auto& call) const {
    if (call.wants(1)) call.give(1, where(call.mask(0), call.gradient(), 0));
    if (call.wants(2)) call.give(2, where(call.mask(0), 0, call.last_gradient()));
  }
};

/// The second output is the mask.
struct DropoutRule : Reading<output_bit(1)> {
  void operator()(const auto& call) const {
    call.give(0, where(call.output_mask(1), call.last_gradient() * (ratio < 1 ? 1 / (1 - ratio) : 0), 0));
  }

  double ratio;
};

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD
