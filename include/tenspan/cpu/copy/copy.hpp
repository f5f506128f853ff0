#pragma once

#include <concepts>

#include "tenspan/cpu/copy/raw_operand.hpp"

#if TENSPAN_NEEDS_BODIES
#include "tenspan/cpu/copy/driver.hpp"
#else
namespace tenspan::detail::inline TENSPAN_DRIVERS {
void copy_elements(const RawOperand& target, const RawOperand& source);
void clean_bools(bool* flags, const Layout& layout);
}  // namespace tenspan::detail::inline TENSPAN_DRIVERS
#endif

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Copies a span or a constant, broadcast to the target. The two are apart, or the very same view.
template <class T, class S, class Source>
void copy_kernel(Cpu /*backend*/, const TensorSpan<T, S>& target, const Source& source) {
  copy_elements(raw_operand(target), raw_operand(source));
  if constexpr (TENSPAN_HOST_PASS && std::same_as<T, bool> && !std::same_as<Source, Constant<bool>>)
    clean_bools(target.data(), target.layout());
}

/// Copies between two spaces that the processor can address.
template <class T, class To, class From>
void transfer_kernel(Cpu /*to*/, Cpu /*from*/, const TensorSpan<T, To>& target,
                     const TensorSpan<const T, From>& source) {
  copy_kernel(Cpu{}, target, source);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
