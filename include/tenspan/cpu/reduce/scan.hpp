#pragma once

#include <complex>
#include <cstdint>
#include <type_traits>

#include "tenspan/cpu/copy/around_axis.hpp"
#include "tenspan/math/reducers.hpp"

namespace tenspan::detail {

template <bool Multiplies, class T>
struct ScanLoops {
  static constexpr Builds builds = simd_loops<T>;
  void (*along_rows)(sum_t<T>* target, const T* source, const AroundAxis& around);
  void (*along_columns)(sum_t<T>* target, const T* source, const AroundAxis& around);
};

}  // namespace tenspan::detail

#define TENSPAN_LOOPS "tenspan/cpu/reduce/scan.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// The running sum or product along one axis. The target is apart from the source, or the very same view.
template <class Reducer, class Out, class T, class S>
void scan_kernel(Cpu /*backend*/, const char* op, const Reducer& /*reducer*/, std::int64_t axis,
                 const TensorSpan<Out, S>& target, const TensorSpan<const T, S>& source) {
  static_assert(OneOf<Reducer, Sum<T>, Product<T>>);
  if constexpr (TENSPAN_HOST_PASS) {
    const auto& loops = chosen<ScanLoops<std::same_as<Reducer, Product<T>>, T>>();
    run_around_axis(op, axis, target, source, [&](Out* results, const T* elements, const AroundAxis& around) {
      (around.inner == 1 ? loops.along_rows : loops.along_columns)(results, elements, around);
    });
  }
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
