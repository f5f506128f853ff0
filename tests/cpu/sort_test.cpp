#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "support/formula.hpp"
#include "tenspan/ops/create.hpp"
#include "tenspan/ops/sort.hpp"

namespace tenspan_test {
namespace {

using enum Arrangement;

/// Sizes are the number of lines and their length.
template <class T>
void check_lines(Random& random, const Integers& sizes) {
  const Array given = random.array(dtype_of<T>, sizes);
  Array sorted = given;
  for (auto line = sorted.values.begin(); line != sorted.values.end(); line += sizes[1])
    std::sort(line, line + sizes[1], [](Value a, Value b) { return a.real() < b.real(); });
  const Op op = make_op<T, T>(CALL(sort, 1));
  check_arranged(random, op, {given}, {row_major, row_major}, sorted);
  check_arranged(random, op, {given}, {column_major, any}, sorted);
}

TEST(SortKernel, SortsManyLinesAtOnce) {
  for_sizes({{7, 16, 37}, {1, 2, 3, 5, 8, 9, 31, 64, 65, 130}}, check_lines<float>);
  for_sizes({{9}, {1025}}, check_lines<float>);
  for_sizes({{300}, {4}}, check_lines<int32_t>);
  for_sizes({{9}, {6, 40}}, check_lines<double>);
  for_sizes({{70}, {19}}, check_lines<int8_t>);
  for_sizes({{33}, {19}}, check_lines<ts::float16>);
}

TEST(SortKernel, KeepsZerosInOrderAndPutsNanLastInManyLines) {
  for (const bool has_negative_zero : {false, true}) {
    const auto lines = ts::empty<float>({40, 4});
    for (int64_t line = 0; line < 40; ++line)
      std::ranges::copy(std::array{-NAN, 0.0F, has_negative_zero ? -0.0F : 0.0F, -1.0F}, &lines(line, 0));
    ts::sort(lines, 1, ts::into(lines));
    for (int64_t line = 0; line < 40; ++line) {
      EXPECT_TRUE(lines(line, 0) == -1 && std::isnan(lines(line, 3)));
      EXPECT_EQ(std::pair(std::signbit(lines(line, 1)), std::signbit(lines(line, 2))),
                std::pair(false, has_negative_zero));
    }
  }
}

/// Lines that are scattered, rising, falling, of few values, and of the highest and lowest alone.
template <class T>
std::vector<std::vector<T>> long_lines(int64_t length) {
  using Limits = std::numeric_limits<T>;
  std::vector<std::vector<T>> lines(6);
  for (int64_t index = 0; index < length; ++index) {
    const auto scattered = static_cast<T>(static_cast<uint64_t>(index + 1) * 0x9e3779b97f4a7c15U >> 7);
    const T values[] = {scattered,
                        static_cast<T>(index),
                        static_cast<T>(length - index),
                        static_cast<T>(scattered % 3),
                        Limits::max(),
                        scattered % 2 == 0 ? Limits::max() : Limits::min()};
    for (std::size_t kind = 0; kind < lines.size(); ++kind) lines[kind].push_back(values[kind]);
  }
  return lines;
}

template <class T>
void check_long_lines(const auto& sort) {
  for (const int64_t length : {127, 128, 255, 256, 257, 1000, 4099}) {
    for (std::vector<T> line : long_lines<T>(length)) {
      std::vector<T> expected = line;
      std::ranges::sort(expected);
      sort(line, length);
      EXPECT_EQ(line, expected);
    }
  }
}

TEST(SortKernel, SortsOneLongLine) {
  const auto sort = [](auto& line, int64_t length) {
    const auto tensor = ts::wrap(line.data(), {length});
    ts::sort(tensor, 0, ts::into(tensor));
  };
  check_long_lines<int32_t>(sort);
  check_long_lines<uint64_t>(sort);
}

#if TENSPAN_SIMD && TENSPAN_FLAGS_RANK >= 5
TEST(SortKernel, FinishesByDigitsAfterTooManySplits) {
  check_long_lines<uint32_t>([](std::vector<uint32_t>& line, int64_t length) {
    std::vector<uint32_t> spare(line.size());
    ts::detail::QuickSort<uint32_t>::run(line.data(), spare.data(), length, 2);
  });
}
#endif

}  // namespace
}  // namespace tenspan_test
