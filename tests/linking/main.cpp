// The first argument is the instruction set that the baseline unit should choose. With a second the two units pass
// tensors to each other; otherwise only the baseline unit runs.

#include <cstdio>
#include <string_view>

#include "unit.hpp"

namespace {

bool holds(bool condition, const char* claim) {
  if (!condition) std::fprintf(stderr, "not true: %s\n", claim);
  return condition;
}

bool units_agree_on_the_type() {
  return holds(avx2_unit.has_avx2 && !baseline_unit.has_avx2, "only one unit has AVX2") &&
         holds(avx2_unit.tensor_size == baseline_unit.tensor_size, "the sizes are equal") &&
         holds(avx2_unit.tensor_alignment == baseline_unit.tensor_alignment, "the alignments are equal");
}

bool units_exchange_tensors() {
  return holds(baseline_unit.consume(avx2_unit.make()) == 6, "the baseline unit sums the AVX2 unit's tensor") &&
         holds(avx2_unit.consume(baseline_unit.make()) == 6, "the AVX2 unit sums the baseline unit's tensor") &&
         holds(avx2_unit.computes(), "the AVX2 unit computes");
}

}  // namespace

int main(int count, char** arguments) {
  const bool exchange = count > 2;
  const bool passed =
      holds(count > 1 && baseline_unit.instruction_set() == arguments[1], "the choice is as expected") &&
      units_agree_on_the_type() && (!exchange || units_exchange_tensors()) &&
      holds(baseline_unit.computes(), "the baseline unit computes") &&
      holds(tenspan::pool_statistics().live_blocks == 0, "every block was freed");
  return passed ? 0 : 1;
}
