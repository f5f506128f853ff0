#pragma once

#include <cstdint>

#include "tenspan/core/span.hpp"
#include "tenspan/cpu/copy/strided.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/math/functions.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Sets each element of a target of one axis to `function(position)`, converted.
template <class Function, class T, class S>
void generate_kernel(Cpu /*backend*/, const Function& function, const TensorSpan<T, S>& target) {
  if constexpr (TENSPAN_HOST_PASS) {
    const Strided<T> to{target.data(), 0, target.strides()[0]};
    Partition(target.size(), 1).run([to, function](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
      for (std::int64_t position = begin; position < end; ++position)
        *to.at(0, position) = convert<T>(function(position));
    });
  }
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
