// Four ops: a broadcast add, exp, a transposed copy and a sum over an axis. with_xtensor.cpp is the same program.

#include <cstdio>
#include <tenspan/tenspan.hpp>

namespace ts = tenspan;

int main() {
  const auto matrix = ts::tensor<float>({2, 3}, {1, 2, 3, 4, 5, 6});
  const auto row = ts::tensor<float>({3}, {-1, -2, -4});
  const auto shifted = matrix + row;
  const auto powers = ts::exp(shifted);
  const auto transposed = ts::empty<float>({3, 2});
  ts::copy(powers.transpose(), ts::into(transposed));
  const auto sums = ts::sum(transposed, {0});
  std::printf("%.3f\n", sums(1));
}
