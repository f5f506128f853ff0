#pragma once

#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <vector>

#include "tenspan/ops/arithmetic.hpp"
#include "tenspan/ops/join.hpp"
#include "tenspan/sparse/convert.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

template <class Operands>
concept SparseList = std::ranges::forward_range<const Operands> && SparseOperand<std::ranges::range_value_t<Operands>>;

template <class Seen, class Index>
struct PlaceEntry {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t line, std::int64_t position) const {
    const std::int64_t place = starts[line] + (position - source_offsets[line]);
    indices[place] = source_indices[position] + shift;
    values.set(place, source_values.get(position));
  }

  const Index* source_offsets;
  const Index* source_indices;
  Elements<Seen> source_values;
  Index shift;
  /// Where each line of the source goes.
  const Index* starts;
  Index* indices;
  Elements<Seen> values;
};

/// Joins compressed matrices, which have been checked to fit each other and the index type.
template <class T, class S, class Index>
class LineJoin {
 public:
  using Piece = Compressed<const T, S, Index>;

  LineJoin(const std::vector<Piece>& pieces, std::int64_t count)
      : pieces_(pieces), result_("concatenate", count, pieces.front().device()) {
    std::int64_t entries = 0;
    for (const Piece& piece : pieces) entries += piece.indices.size();
    result_.allocate(entries);
  }

  /// Each piece's lines follow those of the one before.
  Compressed<T, S, Index> end_to_end() {
    std::int64_t line = 0;
    std::int64_t position = 0;
    for (const Piece& piece : pieces_) {
      const Range entries = range(position, position + piece.indices.size());
      add(piece.offsets, position, into(result_.offsets.slice(range(line, line + piece.offsets.size()))));
      copy(piece.indices, into(result_.indices.slice(entries)));
      copy(piece.values, into(result_.values.slice(entries)));
      line += piece.lines().count;
      position = *entries.stop;
    }
    return result_.finish(pieces_.front().width);
  }

  /// Each piece's lines lengthen those of the one before.
  Compressed<T, S, Index> side_by_side() {
    copy(0, into(result_.offsets));
    for (const Piece& piece : pieces_) add(result_.offsets, piece.offsets, into(result_.offsets));
    const auto starts = cloned("concatenate", result_.offsets.slice(range({}, -1)));
    std::int64_t width = 0;
    for (const Piece& piece : pieces_) {
      each_entry_kernel(
          typename S::backend{}, piece.lines(),
          PlaceEntry<seen_t<Piece>, Index>{piece.offsets.data(), piece.indices.data(), elements_of(piece.values),
                                           static_cast<Index>(width), starts.data(), result_.indices.data(),
                                           elements_of(result_.values)});
      add(starts, diff(piece.offsets), into(starts));
      width += piece.width;
    }
    return result_.finish(width);
  }

 private:
  const std::vector<Piece>& pieces_;
  NewLines<T, S, Index> result_;
};

template <SparseList Operands>
auto join_sparse(const Operands& operands, Axis along) {
  using A = std::ranges::range_value_t<Operands>;
  constexpr Format kind = natural_format<A>;
  constexpr std::int64_t outer = kind == Format::csr ? 0 : 1;
  const std::int64_t axis = along.resolve("concatenate", 2);
  std::vector<ReadLines<A>> pieces;
  Shape first;
  std::int64_t extent = 0;
  for (const auto& operand : operands) {
    if (pieces.empty()) first = operand.shape();
    pieces.push_back(lines_of<kind>("concatenate", operand));
    if (operand.shape().with(axis, 0) != first.with(axis, 0)) {
      fail<ShapeError>("concatenate: cannot join {} and {} along axis {}", first, operand.shape(), axis);
    }
    check_same_device("concatenate", pieces.front().device(), operand.device());
    extent = checked_add("concatenate", extent, operand.extent(axis));
  }
  if (pieces.empty()) fail<ValueError>("concatenate: there is nothing to join");
  check_fits<index_t<A>>("concatenate", "the extent", extent);
  LineJoin<element_t<A>, space_t<A>, index_t<A>> join(pieces, first.with(axis, extent)[outer]);
  return from_lines<kind>("concatenate", axis == outer ? join.end_to_end() : join.side_by_side());
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// Joins a range of sparse matrices along an axis. The result is `Csc` if they are, and otherwise `Csr`. Throws
/// ShapeError unless they agree on the other axis, or if the result overflows their indices.
template <detail::SparseList Operands>
auto concatenate(const Operands& operands, Axis axis = 0) {
  return detail::join_sparse(operands, axis);
}

/// Joins the listed sparse matrices: `concatenate({a, b}, 1)`.
template <SparseOperand A>
auto concatenate(std::initializer_list<A> operands, Axis axis = 0) {
  return detail::join_sparse(operands, axis);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
