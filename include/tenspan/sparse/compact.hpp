#pragma once

// A compressed matrix has an offset for every line. Where an op compresses an operand only for its own use, and the
// lines far outnumber the entries, it leaves the empty ones out, so that its memory follows the entries.

#include <cstdint>
#include <optional>

#include "tenspan/sparse/group.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Whether an array as long as an axis would cost far more than the entries do.
constexpr bool is_mostly_empty(std::int64_t extent, std::int64_t entries) { return extent > 4096 + 8 * entries; }

template <class Index, class Key>
struct FindPosition {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t place) const {
    const Key key = keys[place];
    std::int64_t before = 0;
    for (std::int64_t open = count; open > 0; open /= 2)
      before += numbers[before + open / 2] < key ? open - open / 2 : 0;
    positions[place] = static_cast<Key>(before < count && numbers[before] == key ? before : count);
  }

  const Index* numbers;
  std::int64_t count;
  const Key* keys;
  Key* positions;
};

/// Where each key stands among rising numbers, or their count for one that is not there. Both are contiguous.
template <class Index, class Key, class S>
DenseIn<const Key, S> positions_among(const char* op, const DenseIn<const Index, S>& numbers,
                                      const DenseIn<const Key, S>& keys) {
  const auto positions = allocate_tensor<Key, S>(op, keys.size(), keys.device());
  each_index_kernel(typename S::backend{}, keys.device(), keys.size(),
                    FindPosition<Index, Key>{numbers.data(), numbers.size(), keys.data(), positions.data()});
  return positions;
}

/// The distinct indices, rising.
template <class Index, class S>
DenseIn<const Index, S> distinct_indices(const char* op, const DenseIn<const Index, S>& indices) {
  return group_by(op, indices).first;
}

/// Narrows a matrix to the indices at which it has entries, and gives those.
template <class T, class S, class Index>
DenseIn<const Index, S> drop_unused_indices(const char* op, Compressed<T, S, Index>& matrix) {
  auto used = distinct_indices(op, matrix.indices);
  matrix.indices = positions_among(op, used, matrix.indices);
  matrix.width = used.size();
  return used;
}

/// A matrix's lines, perhaps without its empty ones.
template <class T, class S, class Index>
struct CompactLines {
  /// From entries in any order whose `major` indices are their lines.
  CompactLines(const char* op, std::int64_t count, std::int64_t width, SparseParts<const T, S, Index> entries) {
    if (is_mostly_empty(count, entries.values.size())) {
      numbers = distinct_indices(op, entries.major);
      entries.major = positions_among(op, *numbers, entries.major);
      count = numbers->size() + 1;
    }
    matrix = compress_entries(op, count, width, entries);
  }

  /// The lines of `matrix` that stand for these of the whole one.
  [[nodiscard]] DenseIn<const std::int64_t, S> find(const char* op, const DenseIn<const std::int64_t, S>& lines) const {
    return numbers ? positions_among(op, *numbers, lines) : lines;
  }

  /// The lines of the whole matrix that these of `matrix`, which have entries, stand for.
  template <class Line>
  [[nodiscard]] DenseIn<Line, S> original(const char* op, const DenseIn<Line, S>& lines) const {
    return numbers ? astype<Line>(take_along(op, *numbers, lines, 0, NewResult{})) : lines;
  }

  /// If lines were left out, the numbers of the others. `matrix` has those, and then one empty line for all the rest.
  std::optional<DenseIn<const Index, S>> numbers;
  Compressed<T, S, Index> matrix{};
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
