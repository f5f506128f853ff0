#include "rows.hpp"
#include "tenspan/cpu/integer/conv.hpp"
#include "tenspan/cpu/integer/elementwise.hpp"

namespace tenspan::detail {

namespace {

[[maybe_unused]] void provide_quantised() {
  provide<WordLoops, FilterLoops, StageLoops, FinishLoops, IntegerWinogradLoops, ByteLoops,
          ByteArithmeticLoops<std::int8_t>, ByteArithmeticLoops<std::uint8_t>, DequantizeLoop<std::int32_t>>();
  each_type(TypeList<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t>{},
            []<class Q> { provide<QuantizeLoop<Q>, DequantizeLoop<Q>>(); });
}

}  // namespace

}  // namespace tenspan::detail
