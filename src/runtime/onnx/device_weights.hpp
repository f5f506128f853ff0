#pragma once

#include <cstddef>
#include <mutex>
#include <unordered_map>

#include "location.hpp"

namespace tenspan::detail::runner {

/// The copies of a model's constants on one device. Each block goes there once, whatever views of it are asked for.
class DeviceWeights {
 public:
  [[nodiscard]] ErasedTensor view_of(const ErasedTensor& constant, Location device) const {
    const std::lock_guard lock(mutex_);
    Memory& copy = copies_[constant.memory.data()];
    if (!copy) {
      const Layout line("onnx", {constant.memory.size() / size_of(constant.dtype)});
      const ErasedTensor whole{constant.memory, constant.memory.data(), line, constant.dtype};
      copy = ErasedTensor::of(clone_of(whole.to_any<Host>(), device)).memory;
    }
    const auto offset = static_cast<const std::byte*>(constant.data) - static_cast<std::byte*>(constant.memory.data());
    return {copy, static_cast<std::byte*>(copy.data()) + offset, constant.layout, constant.dtype, device, true};
  }

 private:
  mutable std::mutex mutex_;
  /// By the address of the original, which the model keeps.
  mutable std::unordered_map<const void*, Memory> copies_;
};

}  // namespace tenspan::detail::runner
