#pragma once

#include <cstdint>

#include "tenspan/autodiff/rules/call.hpp"
#include "tenspan/nn/resize.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

/// Resizing an axis is a product with a sparse matrix, so the gradient is one with its transpose.
struct ResizeRule : Reading<0> {
  void operator()(const auto& call) const {
    auto gradient = call.last_gradient();
    const Shape shape = call.shape(0);
    if (gradient.empty()) return call.give(0, zeros_beside(gradient, shape));
    for (std::int64_t axis = 2; axis < shape.size(); ++axis) {
      if (gradient.extent(axis) != shape[axis]) gradient = carried_back_along(gradient, axis, shape[axis]);
    }
    call.give(0, std::move(gradient));
  }

  nn::ResizeOptions options;

 private:
  template <class T, class S>
  DenseIn<T, S> carried_back_along(const DenseIn<T, S>& gradient, std::int64_t axis, std::int64_t extent) const {
    const Sampling sampling{extent, gradient.extent(axis), options.interpolation, options.alignment};
    const std::int64_t count = sampling.output * sampling.taps();
    const auto indices = empty<std::int64_t>({2, count});
    const auto weights = empty<T>({count});
    for (std::int64_t entry = 0; entry < count; ++entry) {
      const Sample<T> sample = sampling.at<T>(entry / sampling.taps());
      indices.data()[entry] = sampling.clamped(sample.first + entry % sampling.taps());
      indices.data()[count + entry] = entry / sampling.taps();
      weights.data()[entry] = sample.weights[entry % sampling.taps()];
    }
    const auto there = to<S>(indices, on_device(gradient.device()));
    const auto matrix = wrap_coo({extent, sampling.output}, there.slice(0), there.slice(1),
                                 to<S>(weights, on_device(gradient.device())));
    const auto lines = gradient.moveaxis(axis, 0);
    return matmul(matrix, reshape(lines, {sampling.output, -1})).view(lines.shape().with(0, extent)).moveaxis(0, axis);
  }
};

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD
