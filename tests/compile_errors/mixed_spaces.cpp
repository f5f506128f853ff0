// expect: copy one with to<Space>
#include "tenspan/ops/arithmetic.hpp"

namespace ts = tenspan;

struct Arena {
  using backend = ts::Cpu;
  static ts::Memory allocate(std::size_t bytes);
};

auto misuse(ts::Tensor<float> a, ts::Tensor<float, ts::Dense<Arena>> b) { return ts::add(a, b); }
