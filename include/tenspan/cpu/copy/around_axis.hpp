#pragma once

#include <cstdint>

#include "tenspan/cpu/copy/copy.hpp"
#include "tenspan/cpu/memory/scratch.hpp"
#include "tenspan/cpu/threads/parallel.hpp"

namespace tenspan::detail {

/// A contiguous tensor as three axes: those before one axis, that axis, and those after it.
struct AroundAxis {
  std::int64_t outer;
  std::int64_t length;
  std::int64_t inner;
};

inline namespace TENSPAN_BUILD {

/// Calls `kernel(target, source, around)` with contiguous elements, copying a view that is not. The kernel must allow
/// its target to be its source. Nothing is called for an empty tensor.
template <class Out, class T, class S, class Kernel>
void run_around_axis(const char* op, std::int64_t axis, const TensorSpan<Out, S>& target,
                     const TensorSpan<const T, S>& source, Kernel kernel) {
  if (target.empty()) return;
  const Shape& shape = target.shape();
  const Layout packed(op, shape);
  const Scratch<Out> spare_target(op, target.is_contiguous() ? 0 : packed.size());
  const Scratch<T> spare_source(op, source.is_contiguous() || std::same_as<Out, T> ? 0 : packed.size());
  Out* const results = target.is_contiguous() ? target.data() : spare_target.data();
  const T* elements = source.data();
  if (!source.is_contiguous()) {
    elements = std::same_as<Out, T> ? reinterpret_cast<T*>(results) : spare_source.data();
    copy_elements(raw_operand(elements, &packed), raw_operand(source));
  }
  kernel(results, elements, AroundAxis{product(shape, 0, axis), shape[axis], product(shape, axis + 1, shape.size())});
  if (!target.is_contiguous()) copy_elements(raw_operand(target), raw_operand(results, &packed));
}

/// Calls `strip(offset, columns)` on threads, for strips of at most `width` neighbouring lines along the axis.
inline void for_each_strip(const AroundAxis& around, std::int64_t width, std::int64_t cost,
                           FunctionRef<void(std::int64_t, std::int64_t)> strip) {
  const std::int64_t across = divide_up(around.inner, width);
  const Partition strips(around.outer * across, around.length * std::min(width, around.inner) * cost);
  strips.run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
    for (std::int64_t index = begin; index < end; ++index) {
      const std::int64_t first = index % across * width;
      strip(index / across * around.length * around.inner + first, std::min(width, around.inner - first));
    }
  });
}

}  // namespace TENSPAN_BUILD

}  // namespace tenspan::detail
