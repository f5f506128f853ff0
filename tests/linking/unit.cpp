#include "unit.hpp"

#include "tenspan/ops/along_axis.hpp"
#include "tenspan/ops/create.hpp"
#include "tenspan/ops/matmul.hpp"
#include "tenspan/ops/operators.hpp"
#include "tenspan/ops/reduce.hpp"
#include "tenspan/ops/transcendental.hpp"

namespace ts = tenspan;

namespace {

#if defined(__AVX2__)
constexpr bool has_avx2 = true;
#else
constexpr bool has_avx2 = false;
#endif

ts::Tensor<float> make() { return ts::arange<float>(1, 4); }

float consume(ts::Tensor<float> tensor) { return ts::sum(tensor).item(); }

/// Overflow takes `exp` off its usual path, through a function that returns a whole register.
bool keeps_every_lane() {
  const auto powers = ts::exp(ts::arange<double>(64) * 100);
  return powers(0) == 1 && ts::min(powers).item() == 1;
}

bool computes() {
#if defined(__AVX2__)
  // Its kernel is made in this file, so this unit has copies of inline functions that the other leaves to the library.
  if (ts::sum(ts::softmax(ts::ones<float>({4}), 0)).item() != 1) return false;
#endif
  const auto ones = ts::exp(ts::zeros<float>({400, 400}));
  const auto corner = ones.slice(ts::range(0, 20), ts::range(0, 30)).flip();
  return consume(ts::matmul(corner, corner.transpose())) == 12000 && consume(ones.view({-1})) == 160000 &&
         keeps_every_lane();
}

}  // namespace

// Constant, so that none of this unit's code runs unless it is called.
constinit const Unit UNIT{sizeof(ts::Tensor<float>), alignof(ts::Tensor<float>), has_avx2, &make, &consume, &computes,
                          &ts::instruction_set};
