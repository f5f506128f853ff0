// clang-format off
#include "tenspan/cpu/blocks/panel.inl"
#include "tenspan/cpu/blocks/in_float.inl"
#include "tenspan/cpu/blocks/dots.inl"
#include "tenspan/cpu/blocks/in_bytes.inl"
// clang-format on

namespace tenspan::detail::TENSPAN_TARGET {

template <class T, int Bits>
constexpr LevelLoops<T> level_loops() {
  return {&blockwise::multiply_row<Bits>, &blockwise::dequantise<Bits>,
          &blockwise::multiply_rounded<blockwise::ByteDot<Bits>>,
          &blockwise::multiply_rounded<blockwise::QuadDot<Bits>>};
}

template <class T>
constexpr BlockWeightLoops<T> fill(Target /*target*/, BlockWeightLoops<T> /*entry*/) {
  return {level_loops<T, 4>(), level_loops<T, 8>(), &eight_bit::has_quads, &blockwise::sum_blocks<T>,
          &blockwise::round_row<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
