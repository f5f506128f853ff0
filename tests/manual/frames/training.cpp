#include <iostream>
#include <tenspan/autodiff.hpp>
#include <tenspan/io/safetensors.hpp>
#include <tenspan/sparse.hpp>
#include <vector>

// sample docs/training.md 1

using Dense = ts::Tensor<float>;

void model(const std::vector<std::pair<Dense, ts::Tensor<std::int64_t>>>& batches) {
  // sample docs/training.md 2
  // sample docs/training.md 5
}

void by_hand(ts::Tensor<float, ts::Csr<ts::Host>> features, Dense labels) {
  // sample docs/training.md 3
  // sample docs/training.md 4
}

void details(const std::vector<Dense>& chunks) {
  // sample docs/gradients.md 1
  // sample docs/gradients.md 2
}
