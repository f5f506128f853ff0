#pragma once

// DLPack, by which array libraries lend each other their memory. tenspan/interop/dlpack_cuda.hpp adds CUDA devices.

#include "tenspan/core/hide_macros.inl"

#include <dlpack/dlpack.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "tenspan/core/erased_tensor.hpp"
#include "tenspan/core/wrap.hpp"

#if !defined(DLPACK_MAJOR_VERSION) || DLPACK_MAJOR_VERSION != 1
#error "Tenspan needs version 1 of dlpack/dlpack.h"
#endif

namespace tenspan {
namespace detail {

constexpr DLDataType dlpack_type(DType dtype) {
  const DLDataTypeCode code = visit_dtype(dtype, []<class T>(std::type_identity<T>) {
    if (std::same_as<T, bool>) return kDLBool;
    if (Integer<T>) return std::is_signed_v<T> ? kDLInt : kDLUInt;
    if (Complex<T>) return kDLComplex;
    return std::same_as<T, bfloat16> ? kDLBfloat : kDLFloat;
  });
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * size_of(dtype)), 1};
}

inline DType dtype_from_dlpack(DLDataType given) {
  const auto is_given = [given](DType dtype) {
    const DLDataType known = dlpack_type(dtype);
    return given.code == known.code && given.bits == known.bits && given.lanes == 1;
  };
  if (const auto found = dtype_where(is_given)) return *found;
  fail<TypeError>("from_dlpack: the element type of code {}, {} bits and {} lanes is not supported", given.code,
                  given.bits, given.lanes);
}

/// Which of DLPack's devices a space takes memory from.
template <class S>
struct DlpackSpace {
  static_assert(std::same_as<S, Host>,
                "DLPack memory is imported to Host, or with <tenspan/interop/dlpack_cuda.hpp> to Cuda");

  /// The device's index, if DLPack's is to be trusted. Throws TypeError for a device of another kind.
  static std::optional<int> device(DLDevice given) {
    if (given.device_type == kDLCPU || given.device_type == kDLCUDAHost) return 0;
    const bool is_cuda = given.device_type == kDLCUDA || given.device_type == kDLCUDAManaged;
    fail<TypeError>("from_dlpack: the tensor is on a device of type {}, not the host{}",
                    static_cast<int>(given.device_type), is_cuda ? "; use from_dlpack<Cuda>" : "");
  }
};

struct CallDeleter {
  void operator()(auto* managed) const noexcept {
    if (managed->deleter != nullptr) managed->deleter(managed);
  }
};

inline Layout dlpack_layout(const DLTensor& given) {
  if (given.ndim < 0 || given.ndim > max_rank)
    fail<ShapeError>("from_dlpack: rank {} is not between 0 and {}", given.ndim, max_rank);
  if (given.ndim > 0 && given.shape == nullptr) fail<ValueError>("from_dlpack: the shape is null");
  const auto rank = static_cast<std::size_t>(given.ndim);
  const Shape shape(std::span<const std::int64_t>(given.shape, rank));
  if (given.strides == nullptr) return {"from_dlpack", shape};
  return {"from_dlpack", shape, Strides(std::span<const std::int64_t>(given.strides, rank))};
}

template <class S, class Managed>
AnyTensor import_dlpack(Managed* managed) {
  if (managed == nullptr) fail<ValueError>("from_dlpack: the tensor is null");
  std::unique_ptr<Managed, CallDeleter> owner(managed);
  bool read_only = false;
  if constexpr (std::same_as<Managed, DLManagedTensorVersioned>) {
    if (managed->version.major != DLPACK_MAJOR_VERSION) {
      fail<ValueError>("from_dlpack: version {}.{} is not 1.x", managed->version.major, managed->version.minor);
    }
    read_only = (managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0;
  }
  const DLTensor& given = managed->dl_tensor;
  const std::optional<int> device = DlpackSpace<S>::device(given.device);
  const Layout layout = dlpack_layout(given);
  // An empty tensor's pointer means nothing, and need not be aligned.
  const bool has_data = layout.size() > 0 && given.data != nullptr;
  const std::uintptr_t address = has_data ? reinterpret_cast<std::uintptr_t>(given.data) + given.byte_offset : 0;
  return visit_dtype(dtype_from_dlpack(given.dtype), [&]<class T>(std::type_identity<T>) -> AnyTensor {
    auto release = [kept = std::move(owner)]() mutable { kept.reset(); };
    const auto tensor =
        wrap_owned<S>("from_dlpack", reinterpret_cast<T*>(address), [&] { return layout; }, std::move(release), device);
    if (read_only) return Tensor<const T, Dense<S>>(tensor);
    return tensor;
  });
}

/// What an exported tensor's deleter frees.
template <class Managed>
class DlpackExport {
 public:
  /// Runs before the memory is let go, with the device's index.
  using Farewell = void (*)(int) noexcept;

  static Managed* make(ErasedTensor tensor, DLDeviceType device_type, Farewell farewell = nullptr) {
    if (!versioned && tensor.read_only) {
      fail<ValueError>(
          "to_legacy_dlpack: the tensor is read-only, which this form cannot say; use to_dlpack, or clone it");
    }
    auto* self = new (std::nothrow) DlpackExport(std::move(tensor), device_type, farewell);
    if (self == nullptr) fail<AllocationError>("to_dlpack: no memory to describe the tensor");
    return &self->managed_;
  }

 private:
  DlpackExport(ErasedTensor tensor, DLDeviceType device_type, Farewell farewell)
      : tensor_(std::move(tensor)), farewell_(farewell) {
    const Layout& layout = tensor_.layout;
    managed_.dl_tensor = {layout.size() > 0 ? const_cast<void*>(tensor_.data) : nullptr,
                          {device_type, device_type == kDLCPU ? 0 : tensor_.device},
                          static_cast<std::int32_t>(layout.rank()),
                          dlpack_type(tensor_.dtype),
                          const_cast<std::int64_t*>(layout.shape().data()),
                          const_cast<std::int64_t*>(layout.strides().data()),
                          0};
    managed_.manager_ctx = this;
    managed_.deleter = &finish;
    if constexpr (versioned) {
      managed_.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
      managed_.flags = tensor_.read_only ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
    }
  }

  static void finish(Managed* managed) noexcept {
    const auto* self = static_cast<DlpackExport*>(managed->manager_ctx);
    if (self->farewell_ != nullptr) self->farewell_(self->tensor_.device);
    delete self;
  }

  static constexpr bool versioned = std::same_as<Managed, DLManagedTensorVersioned>;

  Managed managed_;
  ErasedTensor tensor_;
  Farewell farewell_;
};

}  // namespace detail

/// Takes over a DLPack tensor with no copy. Its deleter runs exactly once: when the last view goes, or at once if this
/// throws, as it does for another major version, a type or device that `S` lacks, or data that is not aligned.
template <Space S = Host>
AnyTensor from_dlpack(DLManagedTensorVersioned* managed) {
  return detail::import_dlpack<S>(managed);
}

/// The same for DLPack's form before version 1, which is never read-only.
template <Space S = Host>
AnyTensor from_dlpack(DLManagedTensor* managed) {
  return detail::import_dlpack<S>(managed);
}

/// Lends a dense host tensor with no copy, marked read-only if it is. Its memory lives at least until the consumer
/// calls the deleter, which it must do once.
[[nodiscard]] inline DLManagedTensorVersioned* to_dlpack(const AnyTensor& tensor) {
  return detail::DlpackExport<DLManagedTensorVersioned>::make(detail::ErasedTensor::of<Host>("to_dlpack", tensor),
                                                              kDLCPU);
}

/// The same in DLPack's form before version 1. Throws ValueError for a read-only tensor.
[[nodiscard]] inline DLManagedTensor* to_legacy_dlpack(const AnyTensor& tensor) {
  return detail::DlpackExport<DLManagedTensor>::make(detail::ErasedTensor::of<Host>("to_legacy_dlpack", tensor),
                                                     kDLCPU);
}

}  // namespace tenspan

#include "tenspan/core/restore_macros.inl"
