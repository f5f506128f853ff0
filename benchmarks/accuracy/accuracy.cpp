// Prints the largest error of the library's own float functions over every float, against the C library in double.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <mutex>
#include <string>
#include <tenspan/tenspan.hpp>

namespace ts = tenspan;

namespace {

constexpr double wrong = std::numeric_limits<double>::infinity();

/// The error in units of the last place. A NaN, an infinity or the sign of a zero is either right or infinitely wrong.
double error_in_ulp(float actual, double exact) {
  const auto rounded = static_cast<float>(exact);
  if (std::isnan(exact) || std::isnan(actual)) return std::isnan(exact) && std::isnan(actual) ? 0 : wrong;
  if (std::isinf(rounded) || std::isinf(actual)) return actual == rounded ? 0 : wrong;
  if (std::signbit(actual) != std::signbit(exact)) return wrong;
  constexpr std::uint64_t exponent_bits = std::uint64_t{0x7ff} << 52;
  const auto power_below = std::bit_cast<double>(std::bit_cast<std::uint64_t>(exact) & exponent_bits);
  return std::abs(actual - exact) / (std::max(power_below, 0x1p-126) * 0x1p-23);
}

struct Worst {
  double error = 0;
  float argument = 0;
};

void report(const char* name, auto function, double (*reference)(double)) {
  constexpr std::int64_t block = 1 << 14;
  std::mutex mutex;
  Worst worst;
  ts::parallel_for(std::int64_t{1} << 32, block, [&](std::int64_t begin, std::int64_t /*end*/) {
    const auto arguments = ts::empty<float>({block});
    for (float& argument : arguments.span()) argument = std::bit_cast<float>(static_cast<std::uint32_t>(begin++));
    const ts::Tensor<float> results = function(arguments);
    Worst here;
    for (std::int64_t index = 0; index < block; ++index) {
      const double error = error_in_ulp(results(index), reference(arguments(index)));
      if (error > here.error) here = {error, arguments(index)};
    }
    const std::scoped_lock lock(mutex);
    if (here.error > worst.error) worst = here;
  });
  std::printf("| %s | %.2f | %.9g |\n", name, worst.error, worst.argument);
  std::fflush(stdout);
}

}  // namespace

int main() {
  std::printf("| Function | Largest error on %s, ulp | At |\n|---|---|---|\n",
              std::string(ts::instruction_set()).c_str());
  report("exp", [](const auto& x) { return ts::exp(x); }, [](double x) { return std::exp(x); });
  report("log", [](const auto& x) { return ts::log(x); }, [](double x) { return std::log(x); });
  report("tanh", [](const auto& x) { return ts::tanh(x); }, [](double x) { return std::tanh(x); });
  report("sigmoid", [](const auto& x) { return ts::sigmoid(x); }, [](double x) { return 1 / (1 + std::exp(-x)); });
  report("erf", [](const auto& x) { return ts::erf(x); }, [](double x) { return std::erf(x); });
}
