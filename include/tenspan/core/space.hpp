#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string_view>

#include "tenspan/core/config.hpp"
#include "tenspan/core/error.hpp"
#include "tenspan/core/memory.hpp"

namespace tenspan {
namespace detail {

/// The base of every backend tag. It brings `detail` into argument-dependent lookup, which is how an op finds the
/// kernels of a backend whose header comes later than its own.
struct Backend {};

}  // namespace detail

/// The backend of every space whose memory the processor can address: SIMD kernels and threads.
struct Cpu : detail::Backend {};

/// Where bytes live. A space names its `backend` and has a static `allocate(bytes)` that returns a `Memory`, aligned
/// for any element type, or throws. A space with several devices also has `allocate(bytes, device)`. A static
/// `name` is optional, and appears in messages. So are two functions for `wrap`: `device_of(pointer)`, which finds the
/// device of foreign memory or throws, and gives the current one for null; and `before_release(device)`, which waits
/// for work that may still use it.
template <class S>
concept Space = requires(std::size_t bytes) {
  typename S::backend;
  { S::allocate(bytes) } -> std::same_as<Memory>;
};

/// A layout in a space. It names its `space`, and has a class template `Members<T>` from which `Tensor<T, S>` takes
/// its state, constructors and members, among them `shape()` and `device()`. A static `name` is optional.
template <class S>
concept Storage = Space<typename S::space> && requires { typename S::template Members<float>; };

namespace detail {

/// A space whose elements host code may touch.
template <class S>
concept HostAccessible = std::derived_from<typename S::backend, Cpu>;

template <class S>
TENSPAN_HOST_DEVICE constexpr void require_host_access() {
  static_assert(HostAccessible<S>, "host code cannot touch this space's elements: copy them with to<Host> first");
}

/// Refuses any host code that comes to call it. Marking the caller `__device__` would not do: from a template, nvcc
/// lets the host call such a function, which then ends the program.
#if defined(__CUDACC__) && !defined(__CUDA_ARCH__)
[[gnu::error(
    "only a kernel can index device memory: copy it with to<Host> first")]] TENSPAN_HOST_DEVICE void require_kernel();
#else
TENSPAN_HOST_DEVICE inline void require_kernel() {}
#endif

/// Refuses to let the host index a span in the space `S`.
template <class S>
TENSPAN_HOST_DEVICE void require_span_access() {
  if constexpr (TENSPAN_CUDA_KERNELS != 0 && !HostAccessible<S>) {
    require_kernel();
  } else {
    require_host_access<S>();
  }
}

/// Stands for "the space's current device".
inline constexpr int default_device = -1;

/// The name of a space or a layout.
template <class Named>
constexpr std::string_view name_of() {
  if constexpr (requires { std::string_view(Named::name); }) {
    return Named::name;
  } else {
    return "custom";
  }
}

/// The most bytes that this thread may ask for at once. A run of a model lowers it to what its limit leaves.
inline thread_local std::size_t allocation_ceiling = SIZE_MAX;

/// Smaller requests are spared the look at `allocation_ceiling`, which would show in the time of a tiny op.
inline constexpr std::size_t smallest_limited_bytes = 4096;

template <class S>
inline Memory allocate_on_device(std::size_t bytes, int device) {
  if (bytes >= smallest_limited_bytes && bytes > allocation_ceiling)
    fail<AllocationError>("{} bytes are needed, but the limit on memory leaves {}", bytes, allocation_ceiling);
  if constexpr (requires { S::allocate(bytes, device); }) {
    if (device != default_device) return S::allocate(bytes, device);
  } else if (device > 0) {
    fail<ValueError>("the {} space has no device {}", name_of<S>(), device);
  }
  return S::allocate(bytes);
}

/// Allocates in a space, and turns each way in which memory can be lacking into an AllocationError that names `op`.
template <class S>
inline Memory allocate_in(const char* op, std::size_t bytes, std::size_t alignment, int device) {
  try {
    Memory memory = allocate_on_device<S>(bytes, device);
    const bool aligned = (reinterpret_cast<std::uintptr_t>(memory.data()) & (alignment - 1)) == 0;
    if (bytes == 0 || (memory.data() != nullptr && memory.size() >= bytes && aligned)) return memory;
  } catch (const AllocationError& error) {
    fail<AllocationError>("{}: {}", op, error.what());
  } catch (const ValueError& error) {
    fail<ValueError>("{}: {}", op, error.what());
  } catch (const std::bad_alloc&) {
    fail<AllocationError>("{}: cannot allocate {} bytes in the {} space", op, bytes, name_of<S>());
  }
  fail<AllocationError>("{}: the {} space did not give {} bytes aligned to {}", op, name_of<S>(), bytes, alignment);
}

}  // namespace detail
}  // namespace tenspan
