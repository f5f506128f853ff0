// clang-format off
#include "tenspan/cpu/blocks/panel.inl"
#include "tenspan/cpu/blocks/in_float.inl"
#include "tenspan/cpu/blocks/dots.inl"
#include "tenspan/cpu/blocks/in_bytes.inl"
#if TENSPAN_AVX2 && !TENSPAN_AVX512
#include "tenspan/cpu/blocks/paired.inl"
#endif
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
  BlockWeightLoops<T> loops{level_loops<T, 4>(), level_loops<T, 8>(), &eight_bit::has_quads, &blockwise::sum_blocks<T>,
                            &blockwise::round_row<T>};
#if TENSPAN_AVX2 && !TENSPAN_AVX512
  loops.pairs_pay = &blockwise::pairs_pay;
  loops.balance_row = &blockwise::balance_row<T>;
  loops.nibbles.multiply_paired = &blockwise::multiply_paired<4>;
  loops.bytes.multiply_paired = &blockwise::multiply_paired<8>;
#endif
  return loops;
}

}  // namespace tenspan::detail::TENSPAN_TARGET
