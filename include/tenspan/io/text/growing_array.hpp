#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "tenspan/core/tensor.hpp"

namespace tenspan::detail {

/// Elements that are appended one at a time, and then become a tensor with no copy.
template <class T>
class GrowingArray {
 public:
  explicit GrowingArray(const char* op, std::int64_t capacity = 0) : op_(op) { reserve(capacity); }
  GrowingArray(const GrowingArray&) = delete;

  void append(T value) {
    if (next_ == end_) [[unlikely]] {
      reserve(std::max<std::int64_t>(2 * size(), 64));
    }
    *next_++ = value;
  }

  [[nodiscard]] std::int64_t size() const { return next_ - block_.data(); }
  [[nodiscard]] std::span<T> span() const { return {block_.data(), next_}; }

  /// A tensor that is the elements' only owner. None is left here.
  [[nodiscard]] Tensor<T> release() {
    Tensor<T> elements = block_.slice(range(0, size()));
    block_ = {};
    next_ = end_ = block_.data();
    return elements;
  }

 private:
  [[gnu::noinline]] void reserve(std::int64_t capacity) {
    const Tensor<T> larger = allocate_tensor<T, Host>(op_, {capacity}, default_device);
    next_ = std::copy(block_.data(), next_, larger.data());
    end_ = larger.data() + capacity;
    block_ = larger;
  }

  const char* op_;
  Tensor<T> block_;
  T* next_ = block_.data();
  T* end_ = next_;
};

}  // namespace tenspan::detail
