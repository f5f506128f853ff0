// clang-format off
#include "tenspan/cpu/fft/loops/points.inl"
#include "tenspan/cpu/fft/loops/butterflies.inl"
#include "tenspan/cpu/fft/loops/moves.inl"
#include "tenspan/cpu/fft/loops/passes.inl"
#include "tenspan/cpu/fft/loops/turns.inl"
// clang-format on

namespace tenspan::detail::TENSPAN_TARGET {

template <class T>
constexpr FourierLoops<T> fill(Target /*target*/, FourierLoops<T> /*entry*/) {
  return {register_lanes<T>,  &gather_points<T>, &transform_points<T>, &transform_into<T>,
          &scatter_points<T>, &cross_points<T>,  &cross_short<T>,      &shuffled_value<T>,
          &unpair_groups<T>,  &unpair_line<T>,   &multiply_complex<T>, &filter_points<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
