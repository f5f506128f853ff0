#pragma once

// Tensors on CUDA devices, with all of tenspan.hpp. Allocation, copies, cuBLAS and cuSPARSE work under any compiler;
// every other op needs nvcc.

#include "tenspan/core/hide_macros.inl"

#include "tenspan/cuda/matmul.hpp"
#include "tenspan/cuda/no_kernels.hpp"
#include "tenspan/cuda/pending.hpp"
#include "tenspan/cuda/sparse_matmul.hpp"
#include "tenspan/cuda/transfer.hpp"
#include "tenspan/tenspan.hpp"

#if TENSPAN_CUDA_KERNELS
#include "tenspan/cuda/kernels/compact.hpp"
#include "tenspan/cuda/kernels/each.hpp"
#include "tenspan/cuda/kernels/elementwise.hpp"
#include "tenspan/cuda/kernels/gather.hpp"
#include "tenspan/cuda/kernels/gather_sum.hpp"
#include "tenspan/cuda/kernels/integer_matmul.hpp"
#include "tenspan/cuda/kernels/reduce.hpp"
#include "tenspan/cuda/kernels/scan.hpp"
#include "tenspan/cuda/kernels/scatter.hpp"
#include "tenspan/cuda/kernels/softmax.hpp"
#include "tenspan/cuda/kernels/sort.hpp"
#endif
#if TENSPAN_CUDA_FFT
#include "tenspan/cuda/fft/kernel.hpp"
#endif
#if TENSPAN_CUDA_LINALG
#include "tenspan/cuda/linalg/kernels.hpp"
#endif

namespace tenspan::inline TENSPAN_BUILD {

/// Starts `to<To>(a, into(out))` on the current stream, and returns the event that ends it. Both tensors are kept alive
/// until then, but must not be changed. The copy overlaps the host's work only if the host's side is `Pinned`.
template <Space To, DenseOperand A, class T, class S>
cuda::Event to_async(const A& a, const Into<T, S>& out) {
  using From = space_t<A>;
  static_assert(!detail::HostAccessible<To> || !detail::HostAccessible<From>,
                "to_async copies to or from a device: between host spaces, use to");
  if constexpr (!detail::HostAccessible<To> && !detail::HostAccessible<From>) {
    to<To>(a, out);
  } else if constexpr (detail::accepts<element_t<A>, To, Into<T, S>>()) {
    detail::check_output("to_async", detail::checked_input(out.span), a.shape(), detail::InPlace::never, {});
    detail::transfer_later(out.span, out.memory, detail::const_span(a), detail::as_tensor(a).memory());
  }
  return cuda::current_stream(detail::HostAccessible<To> ? a.device() : out.span.device()).record();
}

/// Starts `to<To>(a)` on the current stream. The source is kept alive until the copy ends, but must not be changed.
template <Space To, DenseOperand A>
auto to_async(const A& a, NewResult place = {}) {
  auto result = detail::allocate_tensor<element_t<A>, To>("to_async", a.shape(), place.device);
  const cuda::Event done = to_async<To>(a, into(result));
  return cuda::Pending(std::move(result), done);
}

}  // namespace tenspan::inline TENSPAN_BUILD

#include "tenspan/core/restore_macros.inl"
