#pragma once

#include <cstddef>
#include <cstdint>

#include "tenspan/core/span.hpp"
#include "tenspan/cpu/copy/block_copy.hpp"

namespace tenspan::detail {

/// A kernel's operand with its type erased. Only an output is ever written through `data`.
struct RawOperand {
  std::byte* data;
  /// Null for a constant.
  const Layout* layout;
  std::int64_t element_size;
  BlockCopy copy;
};

TENSPAN_INLINE std::byte* bytes_at(const void* data) { return static_cast<std::byte*>(const_cast<void*>(data)); }

inline namespace TENSPAN_BUILD {

template <class T>
RawOperand raw_operand(const T* data, const Layout* layout) {
  return {bytes_at(data), layout, sizeof(T), chosen<CopyLoop<sizeof(T)>>().copy};
}

template <class T, class S>
RawOperand raw_operand(const TensorSpan<T, S>& span) {
  return raw_operand(span.data(), &span.layout());
}

template <class T>
RawOperand raw_operand(const Constant<T>& constant) {
  return raw_operand(&constant.value, nullptr);
}

}  // namespace TENSPAN_BUILD

}  // namespace tenspan::detail
