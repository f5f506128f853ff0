#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "core/checks.hpp"

namespace core_tests {

/// Every index of a shape, in row-major order.
inline std::vector<Integers> indices_of(const ts::Shape& shape) {
  std::vector<Integers> indices{{}};
  for (const std::int64_t extent : shape) {
    std::vector<Integers> longer;
    for (const Integers& index : indices) {
      for (std::int64_t next = 0; next < extent; ++next) longer.emplace_back(index).push_back(next);
    }
    indices = std::move(longer);
  }
  return indices;
}

inline std::int64_t offset_of(const Integers& index, const ts::Strides& strides) {
  return std::inner_product(index.begin(), index.end(), strides.begin(), std::int64_t{0});
}

/// The offset of every element, in row-major order.
inline Integers offsets_of(const ts::Shape& shape, const ts::Strides& strides) {
  Integers offsets;
  for (const Integers& index : indices_of(shape)) offsets.push_back(offset_of(index, strides));
  return offsets;
}

class RandomLayouts : public testing::Test {
 protected:
  std::int64_t between(std::int64_t lowest, std::int64_t highest) {
    return lowest + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(highest - lowest + 1));
  }
  bool one_in(std::int64_t count) { return between(1, count) == 1; }

  Integers random_order(std::int64_t rank) {
    Integers order(rank);
    std::iota(order.begin(), order.end(), 0);
    for (std::int64_t axis = 1; axis < rank; ++axis) std::swap(order[axis], order[between(0, axis)]);
    return order;
  }

  ts::Shape random_shape(std::int64_t lowest_rank = 0) {
    ts::Shape shape;
    for (std::int64_t rank = between(lowest_rank, 4); rank > 0; --rank) shape.push_back(one_in(25) ? 0 : between(1, 4));
    return shape;
  }

  /// Packed strides, some of them permuted, reversed, spread out or arbitrary.
  ts::Strides random_strides(const ts::Shape& shape) {
    Integers order = random_order(shape.size());
    if (one_in(2)) std::sort(order.rbegin(), order.rend());
    Integers strides(shape.size());
    std::int64_t next = one_in(4) ? -1 : 1;
    for (const std::int64_t axis : order) {
      if (one_in(6)) next *= one_in(2) ? 2 : -1;
      strides[axis] = one_in(shape[axis] == 1 ? 2 : 8) ? between(-9, 9) : next;
      next *= std::max<std::int64_t>(shape[axis], 1);
    }
    return strides;
  }

  /// A view in which each element holds its own place in the buffer.
  ts::Tensor<std::int64_t> random_view(std::int64_t lowest_rank = 0) {
    const ts::Shape shape = random_shape(lowest_rank);
    return ts::wrap(buffer_.data() + buffer_.size() / 2, shape, random_strides(shape), buffer_.memory());
  }

 private:
  std::mt19937_64 engine_{1};
  ts::Tensor<std::int64_t> buffer_ = numbered({1 << 15});
};

}  // namespace core_tests
