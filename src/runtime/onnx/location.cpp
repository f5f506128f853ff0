#include "location.hpp"

#include <cstring>

#include "../spaces.hpp"
#include "tenspan/core/write_watcher.hpp"
#include "tracer.hpp"

namespace tenspan::detail::runner {
namespace {

/// The kernels know pinned memory, and any other that the host can reach, only as the host's.
AnyTensor as_kernels_take_it(const AnyTensor& tensor) { return any_at(location_of(tensor), ErasedTensor::of(tensor)); }

}  // namespace

const StorageInfo& device_storage() { return *space_support(device_space).storages->dense; }

ErasedTensor blank_tensor(DType dtype, const Layout& layout, Location location) {
  if (location == on_host) return blank_tensor(dtype, layout);
  Memory memory = space_support(device_space).allocate("onnx", checked_bytes("onnx", layout, size_of(dtype)), location);
  const void* const data = memory.data();
  return {std::move(memory), data, layout, dtype, location};
}

void copy_elements(const AnyTensor& source, const AnyTensor& target) {
  const RawView from = ErasedTensor::raw_view(source);
  const RawView to = ErasedTensor::raw_view(target);
  if (from.layout->size() == 0) return;
  announce_write(to);
  const Location location = location_of(target);
  if (location_of(source) != location) {
    standard_operator("To", {{"space", location == on_host ? Host::name : device_space}})
        .call_into({as_kernels_take_it(source)}, as_kernels_take_it(target));
  } else if (location == on_host && from.layout->is_contiguous() && to.layout->is_contiguous()) {
    std::memmove(const_cast<void*>(to.data), from.data, from.layout->size() * size_of(source.dtype()));
  } else {
    static const auto* const clone = new Operator(standard_operator("Clone", {}));
    clone->call_into({as_kernels_take_it(source)}, as_kernels_take_it(target));
  }
}

AnyTensor clone_of(const AnyTensor& source, Location location) {
  AnyTensor copy = any_at(location, blank_tensor(source.dtype(), Layout("onnx", source.shape()), location));
  copy_elements(source, copy);
  return copy;
}

}  // namespace tenspan::detail::runner
