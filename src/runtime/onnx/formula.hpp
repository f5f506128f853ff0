#pragma once

// A list of integers that follows from the shapes of a fused node's inputs. It takes the place of the many nodes by
// which an exporter works out the shape for a Reshape or the bounds of a Slice.

#include <cstdint>
#include <span>
#include <vector>

namespace tenspan::detail::runner {

/// `extent * times / over`, of one axis of a source.
struct FormulaTerm {
  /// The source of a term that is just `times`.
  static constexpr std::int64_t no_source = -1;
  /// The sources that are inside a node for attention: the keys and the values with their heads repeated.
  static constexpr std::int64_t repeated_keys = -2;
  static constexpr std::int64_t repeated_values = -3;
  /// The axis of a term that stands for all the elements of its source, and not for an extent.
  static constexpr std::int64_t elements = INT64_MIN;
  /// How many integers of an attribute hold a term.
  static constexpr std::size_t size = 5;

  static FormulaTerm read(std::span<const std::int64_t> stored) {
    return {stored[0], stored[1], stored[2], stored[3], stored[4]};
  }
  void write(std::vector<std::int64_t>& stored) const {
    stored.insert(stored.end(), {source, axis, times, over, rank});
  }

  friend bool operator==(const FormulaTerm&, const FormulaTerm&) = default;

  /// A slot while a pattern is matched, and then one of the fused node's inputs.
  std::int64_t source = no_source;
  std::int64_t axis = 0;
  std::int64_t times = 1;
  std::int64_t over = 1;
  /// Unless it is 0, the term holds only for a source of this rank.
  std::int64_t rank = 0;
};

}  // namespace tenspan::detail::runner
