#include "rows.hpp"
#include "tenspan/cpu/blocks/loops.hpp"

namespace tenspan::detail {

// quantised.cpp has it.
extern template struct CompiledTable<WordLoops>;

namespace {

[[maybe_unused]] void provide_block_weights() { provide<BlockWeightLoops<float>>(); }

}  // namespace

}  // namespace tenspan::detail
