#include "unit.hpp"

#include "tenspan/ops/create.hpp"
#include "tenspan/ops/matmul.hpp"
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

bool computes() {
  const auto ones = ts::exp(ts::zeros<float>({400, 400}));
  const auto corner = ones.slice(ts::range(0, 20), ts::range(0, 30)).flip();
  return consume(ts::matmul(corner, corner.transpose())) == 12000 && consume(ones.view({-1})) == 160000;
}

}  // namespace

// Constant, so that none of this unit's code runs unless it is called.
constinit const Unit UNIT{sizeof(ts::Tensor<float>), alignof(ts::Tensor<float>), has_avx2, &make, &consume, &computes};
