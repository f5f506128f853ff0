#pragma once

// Whether an output fits its result, and can be written while the inputs are read.

#include <cstdint>

#include "tenspan/core/list.hpp"
#include "tenspan/core/overlap.hpp"
#include "tenspan/core/span.hpp"
#include "tenspan/core/write_watcher.hpp"

namespace tenspan::detail {

/// Whether a kernel may be given an output that is the very same view as one of its inputs.
enum class InPlace : std::uint8_t { never, allowed };

/// An input as the checks see it. A constant has no layout.
struct CheckedInput {
  RawView view;
  int device;
};

template <class T, class S>
CheckedInput checked_input(const TensorSpan<T, S>& span) {
  return {{span.data(), &span.layout(), sizeof(T)}, span.device()};
}

template <class T>
CheckedInput checked_input(const Constant<T>& /*constant*/) {
  return {{nullptr, nullptr, 0}, default_device};
}

/// The one device of the inputs and of `device`, where either is known. Throws ValueError if they differ.
TENSPAN_INLINE int common_device(const char* op, int device, List<CheckedInput> inputs) {
  for (const CheckedInput& input : inputs) {
    if (device == default_device) device = input.device;
    if (input.device != device && input.device != default_device) {
      fail<ValueError>("{}: the operands are on devices {} and {}; move one with to", op, device, input.device);
    }
  }
  return device;
}

/// Refuses an output that does not fit. Otherwise it announces the write, and says whether the kernel can do that
/// directly.
TENSPAN_OUTLINED bool check_output(const char* op, const CheckedInput& output, const Shape& shape, InPlace in_place,
                                   List<CheckedInput> inputs) {
  const Layout& layout = *output.view.layout;
  if (layout.shape() != shape) {
    fail<ShapeError>("{}: the output has shape {}, but the result has shape {}", op, layout.shape(), shape);
  }
  if (may_overlap_itself(layout)) {
    fail<ShapeError>("{}: the output, of shape {} and strides {}, overlaps itself", op, shape, layout.strides());
  }
  common_device(op, output.device, inputs);
  announce_write(output.view);
  for (const CheckedInput& input : inputs) {
    if (input.view.layout == nullptr || (in_place == InPlace::allowed && same_elements(output.view, input.view))) {
      continue;
    }
    if (may_overlap(output.view, input.view)) return false;
  }
  return true;
}

/// Throws ValueError unless two operands are on one device.
TENSPAN_SHARED void check_same_device(const char* op, int device, int other) {
  const CheckedInput input{{nullptr, nullptr, 0}, other};
  common_device(op, device, {&input, 1});
}

}  // namespace tenspan::detail
