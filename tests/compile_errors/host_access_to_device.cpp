// expect: copy them with to<Host> first
#include "tenspan/core/tensor.hpp"

namespace ts = tenspan;

struct Accelerator : ts::detail::Backend {};

struct Remote {
  using backend = Accelerator;
  static ts::Memory allocate(std::size_t bytes);
};

float misuse(ts::Tensor<float, ts::Dense<Remote>> a) { return a(0) + a.item(); }
