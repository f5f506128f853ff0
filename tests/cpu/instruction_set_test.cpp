#include <gtest/gtest.h>

#include <cstdlib>
#include <string_view>

#include "core/checks.hpp"
#include "tenspan/cpu/table/table.hpp"

namespace core_tests {
namespace {

using ts::detail::InstructionSet;

TEST(InstructionSet, IsTheOneThatTheRunAsksFor) {
  const char* const expected = std::getenv("TENSPAN_TEST_INSTRUCTION_SET");
  if (expected == nullptr) GTEST_SKIP() << "only a capped or emulated processor is known beforehand";
  EXPECT_EQ(ts::instruction_set(), expected);
}

TEST(InstructionSet, CapIsNamedInEitherCase) {
  for (const char* name : {"AVX-512", "avx512", "Avx-512"})
    EXPECT_EQ(ts::detail::set_named(name), InstructionSet::avx512);
  for (const char* name : {"AVX2", "avx2"}) EXPECT_EQ(ts::detail::set_named(name), InstructionSet::avx2);
  for (const char* name : {"SSE2", "sse2", "NEON"}) EXPECT_EQ(ts::detail::set_named(name), InstructionSet::baseline);
}

TEST(InstructionSet, UnknownCapIsRefused) {
  for (const char* name : {"avx", "avx2x", "avx512-but-much-longer", "-"})
    EXPECT_TRUE(refuses<ts::ValueError>([&] { return ts::detail::set_named(name); }, "none of SSE2, AVX2")) << name;
}

}  // namespace
}  // namespace core_tests
