#pragma once

// DLPack for CUDA devices. The consumer names a stream, and the producer makes that one wait for the data.

#include "tenspan/core/hide_macros.inl"

#include <cstdint>
#include <optional>

#include "tenspan/cuda/space.hpp"
#include "tenspan/interop/dlpack.hpp"

namespace tenspan {
namespace detail {

template <>
struct DlpackSpace<Cuda> {
  static std::optional<int> device(DLDevice given) {
    if (given.device_type == kDLCUDA) return given.device_id;
    if (given.device_type == kDLCUDAManaged) return std::nullopt;
    fail<TypeError>("from_dlpack: the tensor is on a device of type {}, not a CUDA one",
                    static_cast<int>(given.device_type));
  }
};

/// DLPack's numbers for streams. Any greater one is a stream's handle.
inline constexpr std::intptr_t unordered_stream = -1;
inline constexpr std::intptr_t legacy_stream = 1;

/// A consumer may call the deleter while its kernels are queued. Frees can wait behind the default stream, but the
/// library knows nothing of any other, which may be gone by then, so the host waits instead.
inline void follow_default_stream(int device) noexcept {
  StreamSet& streams = per_device<StreamSet>(device);
  streams.use(streams.default_stream());
}

inline void wait_for_device(int device) noexcept {
  try {
    const cuda::DeviceScope scope(device);
    TENSPAN_CUDA_CALL(cudaDeviceSynchronize, );
  } catch (const Error&) {
    return;
  }
}

template <class Managed>
Managed* export_from_device(const char* op, const AnyTensor& any, std::intptr_t stream) {
  if (stream < legacy_stream && stream != unordered_stream) {
    fail<ValueError>("{}: {} names no stream; the default one is 1, and -1 asks for no ordering", op, stream);
  }
  const ErasedTensor tensor = ErasedTensor::of<Cuda>(op, any);
  const Queue queue(tensor.device);
  auto* const consumer = reinterpret_cast<cudaStream_t>(stream);
  if (stream != unordered_stream && consumer != queue.stream()) {
    TENSPAN_CUDA_CALL(cudaStreamWaitEvent, consumer, record_event(queue.stream()).get(), 0);
  }
  return DlpackExport<Managed>::make(tensor, kDLCUDA,
                                     stream == legacy_stream ? &follow_default_stream : &wait_for_device);
}

}  // namespace detail

namespace cuda {

/// A stream's number in DLPack. Give it to a producer, as `__dlpack__(stream=...)`, and the tensor that
/// `from_dlpack<Cuda>` then makes is ready for work on that stream.
inline std::intptr_t dlpack_stream(const Stream& stream = current_stream()) {
  return reinterpret_cast<std::intptr_t>(stream.handle());
}

}  // namespace cuda

/// Lends a dense `Cuda` tensor, and makes the consumer's stream wait for the current one. `stream` is 1 for the default
/// stream, 2 for this thread's own, -1 for no ordering, or else a handle; 0 throws ValueError.
[[nodiscard]] inline DLManagedTensorVersioned* to_dlpack(const AnyTensor& tensor, std::intptr_t stream) {
  return detail::export_from_device<DLManagedTensorVersioned>("to_dlpack", tensor, stream);
}

/// The same in DLPack's form before version 1. Throws ValueError for a read-only tensor.
[[nodiscard]] inline DLManagedTensor* to_legacy_dlpack(const AnyTensor& tensor, std::intptr_t stream) {
  return detail::export_from_device<DLManagedTensor>("to_legacy_dlpack", tensor, stream);
}

/// For a consumer that uses the default stream.
template <class T>
[[nodiscard]] DLManagedTensorVersioned* to_dlpack(const Tensor<T, Dense<Cuda>>& tensor) {
  return to_dlpack(tensor, detail::legacy_stream);
}

/// For a consumer that uses the default stream.
template <class T>
[[nodiscard]] DLManagedTensor* to_legacy_dlpack(const Tensor<T, Dense<Cuda>>& tensor) {
  return to_legacy_dlpack(tensor, detail::legacy_stream);
}

}  // namespace tenspan

#include "tenspan/core/restore_macros.inl"
