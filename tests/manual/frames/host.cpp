#include <cmath>
#include <cstdlib>
#include <iostream>
#include <tenspan/interop/dlpack.hpp>
#include <tenspan/io.hpp>
#include <tenspan/nn.hpp>
#include <tenspan/optim.hpp>
#include <tenspan/random.hpp>
#include <tenspan/sparse.hpp>
#include <tenspan/tenspan.hpp>
namespace ts = tenspan;

using Dense = ts::Tensor<float>;
using Sparse = ts::Tensor<float, ts::Csr<ts::Host>>;

void guide() {
  // sample docs/guide.md 1
  // sample docs/guide.md 2
  // sample docs/guide.md 3
  // sample docs/guide.md 4
  // sample docs/guide.md 5
  // sample docs/guide.md 6
  // sample docs/guide.md 7
  // sample docs/guide.md 8
  // sample docs/guide.md 9
}

void memory() {
  // sample docs/memory.md 1
  // sample docs/memory.md 2
  // sample docs/memory.md 3
}

void files() {
  // sample docs/files.md 1
}

void dlpack(Dense a) {
  // sample docs/exchange.md 2
}

void sparse() {
  // sample docs/sparse.md 1
}

void sparse_files(void (*learn)(Sparse, Dense)) {
  // sample docs/sparse-files.md 1
  // sample docs/sparse-files.md 2
  // sample docs/sparse-files.md 3
  // sample docs/sparse-files.md 4
}

void tables(void (*learn)(Dense)) {
  // sample docs/tables.md 1
  // sample docs/tables.md 2
  // sample docs/tables.md 3
  // sample docs/tables.md 4
}

void random_numbers() {
  // sample docs/random.md 1
}

void recurrent(Dense weight_ih, Dense weight_hh, Dense bias_ih, Dense bias_hh, Dense sequence, Dense next_sequence,
               std::int64_t batch) {
  // sample docs/layers.md 2
}
