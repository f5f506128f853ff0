#include "tenspan/math/simd.hpp"

#include <functional>

#include "math/sweep.hpp"
#include "tenspan/math/functions.hpp"

namespace math_tests {
namespace {

/// Wide enough for the exact sum or quotient of any two elements.
__extension__ using Exact = __int128;

template <class T>
Arguments<T> edge_and_random_pairs() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> edges{Limits::min(), Limits::min() + 1, Limits::max() - 1, Limits::max(), Limits::max() / 2 + 1};
  for (const std::int64_t value : {0LL, 1LL, 2LL, 7LL, 8LL, 15LL, 16LL, 31LL, 32LL, 63LL, 64LL, 1LL << 31, 1LL << 32}) {
    edges.insert(edges.end(), {static_cast<T>(value), static_cast<T>(-value)});
  }
  std::mt19937_64 engine(3);
  for (int count = 0; count < 15; ++count) edges.push_back(static_cast<T>(engine()));
  Arguments<T> arguments;
  for (const T first : edges) {
    for (const T second : edges) arguments.add(first, second);
  }
  return arguments;
}

Exact truncated_quotient(Exact a, Exact b) { return b == 0 ? 0 : a / b; }
Exact truncated_remainder(Exact a, Exact b) { return b == 0 ? 0 : a % b; }
Exact floored_remainder(Exact a, Exact b) { return b == 0 ? 0 : (a % b + b) % b; }
Exact wrapped_product(Exact a, Exact b) { return static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b); }

template <class T>
class IntegerBatch : public testing::Test {
 protected:
  using Batch = detail::Batch<T>;

  void expect_rule(const char* name, const std::vector<T>& results, Exact (*rule)(Exact, Exact)) {
    for (std::size_t index = 0; index < results.size(); ++index) {
      if (results[index] == static_cast<T>(rule(pairs.first[index], pairs.second[index]))) continue;
      FAIL() << name << " of " << +pairs.first[index] << ", " << +pairs.second[index] << " gave " << +results[index];
    }
  }

  template <class V, class Function>
  void check(const char* name, Function function, Exact (*rule)(Exact, Exact)) {
    expect_rule(name, evaluate<V, T>(function, pairs), rule);
  }

  template <class Function>
  void check_both(const char* name, Function function, Exact (*rule)(Exact, Exact)) {
    check<T>(name, function, rule);
    check<Batch>(name, function, rule);
  }

  template <class Comparison>
  void check_comparison(const char* name) {
    const auto as_number = [](Batch a, Batch b) { return choose(Comparison{}(a, b), Batch(1), Batch(0)); };
    check<Batch>(name, as_number, [](Exact a, Exact b) -> Exact { return Comparison{}(a, b); });
  }

  const Arguments<T> pairs = edge_and_random_pairs<T>();
};

using IntegerTypes = testing::Types<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                                    std::int64_t, std::uint64_t>;
TYPED_TEST_SUITE(IntegerBatch, IntegerTypes, );

TYPED_TEST(IntegerBatch, ArithmeticWraps) {
  this->check_both("add", detail::Add{}, [](Exact a, Exact b) { return a + b; });
  this->check_both("subtract", detail::Subtract{}, [](Exact a, Exact b) { return a - b; });
  this->check_both("multiply", detail::Multiply{}, wrapped_product);
  this->check_both("negative", detail::Negative{}, [](Exact a, Exact) { return -a; });
  this->check_both("absolute", detail::Absolute{}, [](Exact a, Exact) { return a < 0 ? -a : a; });
  this->check_both("sign", detail::Sign{}, [](Exact a, Exact) -> Exact { return (a > 0) - (a < 0); });
  this->check_both("minimum", detail::Minimum{}, [](Exact a, Exact b) { return std::min(a, b); });
  this->check_both("maximum", detail::Maximum{}, [](Exact a, Exact b) { return std::max(a, b); });
}

TYPED_TEST(IntegerBatch, DivisionByZeroGivesZero) {
  this->check_both("divide", detail::Divide{}, truncated_quotient);
  this->template check<detail::Batch<TypeParam>>("%", std::modulus(), truncated_remainder);
  this->template check<TypeParam>("remainder", detail::Remainder{}, floored_remainder);
  this->template check<TypeParam>("floor_divide", detail::FloorDivide{},
                                  [](Exact a, Exact b) { return truncated_quotient(a - floored_remainder(a, b), b); });
}

TYPED_TEST(IntegerBatch, BitsAndShiftsOfAnyCount) {
  using Values = detail::Batch<TypeParam>;
  this->template check<Values>(
      "bits", [](Values a, Values b) { return (a & ~b) | (a ^ 5); },
      [](Exact a, Exact b) { return (a & ~b) | (a ^ 5); });
  this->template check<Values>(
      "<<", [](Values a, Values b) { return a << b; }, [](Exact a, Exact b) { return b >= 0 && b < 64 ? a << b : 0; });
  this->template check<Values>(
      ">>", [](Values a, Values b) { return a >> b; },
      [](Exact a, Exact b) { return a >> (b >= 0 && b < 64 ? b : 64); });
}

TYPED_TEST(IntegerBatch, Compares) {
  this->template check_comparison<std::equal_to<>>("==");
  this->template check_comparison<std::not_equal_to<>>("!=");
  this->template check_comparison<std::less<>>("<");
  this->template check_comparison<std::less_equal<>>("<=");
  this->template check_comparison<std::greater<>>(">");
  this->template check_comparison<std::greater_equal<>>(">=");
}

template <class T>
class AnyBatch : public testing::Test {};

using LaneTypes = testing::Types<std::uint8_t, std::int16_t, std::int32_t, std::int64_t, float, double>;
TYPED_TEST_SUITE(AnyBatch, LaneTypes, );

TYPED_TEST(AnyBatch, MasksAndFoldsSeeEveryLane) {
  using Batch = detail::Batch<TypeParam, 2>;
  const auto numbers = detail::lane_numbers<Batch>();
  ASSERT_FALSE(any_lane(numbers != numbers));
  for (int lane = 0; lane < Batch::size; ++lane) {
    const auto here = (numbers <= Batch(lane)) ^ !(numbers >= Batch(lane));
    bool flags[Batch::size];
    store(flags, here);
    ASSERT_TRUE(any_lane(here) && flags[lane] && std::ranges::count(flags, true) == 1) << lane;
    const Batch spike = choose(here, Batch(9), Batch(0));
    ASSERT_TRUE(fold_lanes(spike, detail::Add{}) == 9 && fold_lanes(spike, detail::Maximum{}) == 9) << lane;
  }
}

template <class T, class Function>
void check_predicate(Function function, bool (*rule)(T, T)) {
  const Arguments<T> pairs = whole_plane<T>(100);
  const auto as_number = [&](detail::Batch<T> a, detail::Batch<T> b) {
    return choose(function(a, b), detail::Batch<T>(1), detail::Batch<T>(0));
  };
  const std::vector<T> results = evaluate<detail::Batch<T>, T>(as_number, pairs);
  for (std::size_t index = 0; index < results.size(); ++index) {
    ASSERT_EQ(results[index] != 0, rule(pairs.first[index], pairs.second[index]))
        << pairs.first[index] << ", " << pairs.second[index];
  }
}

template <class T>
void check_float_predicates() {
  check_predicate<T>(detail::Equal{}, [](T a, T b) { return a == b; });
  check_predicate<T>(detail::NotEqual{}, [](T a, T b) { return a != b; });
  check_predicate<T>(detail::Less{}, [](T a, T b) { return a < b; });
  check_predicate<T>(detail::GreaterEqual{}, [](T a, T b) { return a >= b; });
  check_predicate<T>(detail::LogicalXor{}, [](T a, T b) { return (a != 0) != (b != 0); });
  check_predicate<T>([](auto a, auto b) { return detail::IsFinite{}(a) && detail::IsInf{}(b); },
                     [](T a, T b) { return std::isfinite(a) && std::isinf(b); });
}

TEST(FloatBatch, ComparesAsScalarsDo) {
  check_float_predicates<float>();
  check_float_predicates<double>();
}

}  // namespace
}  // namespace math_tests
