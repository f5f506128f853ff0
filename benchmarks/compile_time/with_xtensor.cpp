// Four ops: a broadcast add, exp, a transposed copy and a sum over an axis. with_tenspan.cpp is the same program.

#include <cstdio>
#include <xtensor/containers/xarray.hpp>
#include <xtensor/core/xmath.hpp>
#include <xtensor/misc/xmanipulation.hpp>

int main() {
  const xt::xarray<float> matrix{{1, 2, 3}, {4, 5, 6}};
  const xt::xarray<float> row{-1, -2, -4};
  const xt::xarray<float> shifted = matrix + row;
  const xt::xarray<float> powers = xt::exp(shifted);
  const xt::xarray<float> transposed = xt::transpose(powers);
  const xt::xarray<float> sums = xt::sum(transposed, {0});
  std::printf("%.3f\n", sums(1));
}
