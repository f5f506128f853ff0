// sample docs/layers.md 1

#include <tenspan/vision.hpp>

void image(const std::uint8_t* rgb, std::int64_t height, std::int64_t width) {
  // sample docs/vision.md 1
}

void boxes_and_regions(ts::Tensor<float> boxes, ts::Tensor<float> scores, ts::Tensor<float> features) {
  // sample docs/vision.md 3
}

void grids(ts::Tensor<float> images, ts::Tensor<float> matrices) {
  // sample docs/vision.md 4
}
