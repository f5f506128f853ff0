#include <tenspan/tenspan.hpp>

namespace ts = tenspan;

// The library has the kernels for float, and the headers those for double.
int main() {
  const auto ones = ts::exp(ts::zeros<float>({20, 20}));
  const auto product = ts::astype<double>(ts::matmul(ones, ones));
  return ts::sum(product).item() == 8000 ? 0 : 1;
}
