// sample docs/cuda.md 1

#include <tenspan/sparse.hpp>

using OnDevice = ts::Tensor<float, ts::Dense<ts::Cuda>>;

void streams(OnDevice x) {
  // sample docs/cuda.md 2
}

extern OnDevice x;
// sample docs/cuda.md 3
// sample docs/cuda.md 4

namespace tenspan::detail::inline TENSPAN_BUILD {
// sample docs/adding-an-op.md 1
}

namespace tenspan::inline TENSPAN_BUILD {
// sample docs/adding-an-op.md 2
}

OnDevice softened() { return ts::softsign(x); }

void sparse() {
  // sample docs/cuda.md 5
}
