#pragma once

// Dense tensors on the host or on a CUDA device, for code that is compiled once for both.

#include <cstdint>
#include <string_view>

#include "tenspan/core/erased_tensor.hpp"

namespace tenspan::detail::runner {

/// The index of a CUDA device, or `on_host`.
using Location = int;
inline constexpr Location on_host = -1;

inline constexpr std::string_view device_space = "cuda";

inline Location location_of(const AnyTensor& tensor) {
  return ErasedTensor::storage_of(tensor).on_host ? on_host : tensor.device();
}

/// Throws TypeError if this build has no CUDA.
const StorageInfo& device_storage();

inline AnyTensor any_at(Location location, const ErasedTensor& tensor) {
  return location == on_host ? tensor.to_any<Host>() : tensor.to_any(device_storage());
}

inline bool lies_in(const Memory& block, const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(block.data()) < block.size();
}

/// Uninitialised host elements. The layout must have no gaps.
inline ErasedTensor blank_tensor(DType dtype, const Layout& layout) {
  const std::size_t bytes = checked_bytes("onnx", layout, size_of(dtype));
  Memory memory = allocate_in<Host>("onnx", bytes, alignof(double), default_device);
  const void* const data = memory.data();
  return {std::move(memory), data, layout, dtype};
}

/// The same anywhere.
ErasedTensor blank_tensor(DType dtype, const Layout& layout, Location location);

/// Copies between tensors of one shape and type, wherever each is.
void copy_elements(const AnyTensor& source, const AnyTensor& target);

/// A row-major copy.
AnyTensor clone_of(const AnyTensor& source, Location location = on_host);

}  // namespace tenspan::detail::runner
