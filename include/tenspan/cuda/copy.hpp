#pragma once

#include "tenspan/cuda/rectangles.hpp"

#if TENSPAN_CUDA_KERNELS
#include "tenspan/cuda/kernels/copy.hpp"
#endif

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Copies a span or a constant, broadcast to the target, within a device. The two are apart, or the very same view.
template <class T, class S, class Source>
void copy_kernel(Gpu /*backend*/, const TensorSpan<T, S>& target, const Source& source) {
  if (target.empty()) return;
#if TENSPAN_CUDA_KERNELS
  gpu::copy(target, source);
#else
  copy_without_kernels(target, source);
#endif
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
