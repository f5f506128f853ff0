#pragma once

#include <algorithm>
#include <cstdint>

#include "tenspan/cpu/memory/scratch.hpp"
#include "tenspan/cpu/sort/line_set.hpp"
#include "tenspan/cpu/sort/radix_sort.hpp"
#include "tenspan/math/functions.hpp"

namespace tenspan::detail {

template <class T>
struct ArgsortLoop {
  static constexpr Builds builds = plain_loops<T>;
  void (*run)(const char* op, std::int64_t axis, bool largest, const TensorSpan<std::int64_t>& target,
              const TensorSpan<const T>& source);
};

inline namespace TENSPAN_BUILD {

/// The `wanted` entries with the lowest keys, in order, in `entries`, which has room for twice `capacity`.
/// Candidates collect until there are `capacity`; the best then stay, and set the bar that later ones must pass.
template <class Key, class KeyAt>
const Ranked<Key>* lowest_entries(Ranked<Key>* entries, std::int64_t capacity, std::int64_t wanted, std::int64_t length,
                                  KeyAt key_at) {
  for (std::int64_t index = 0; index < capacity; ++index) entries[index] = {key_at(index), index};
  if (capacity == length) return sort_entries(entries, entries + capacity, capacity);
  for (std::int64_t index = capacity, held = capacity;;) {
    std::nth_element(entries, entries + wanted - 1, entries + held);
    if (index == length) break;
    const Key bar = entries[wanted - 1].key;
    for (held = wanted; held < capacity && index < length; ++index) {
      if (const Key key = key_at(index); key < bar) entries[held++] = {key, index};
    }
  }
  std::sort(entries, entries + wanted);
  return entries;
}

template <class T>
void argsort_lines(const char* op, std::int64_t axis, bool largest, const TensorSpan<std::int64_t>& target,
                   const TensorSpan<const T>& source) {
  using Key = sort_key_t<T>;
  if (target.empty()) return;
  const std::int64_t length = source.shape()[axis];
  const std::int64_t wanted = target.shape()[axis];
  const std::int64_t capacity = wanted > length / 16 ? length : std::min(length, 2 * wanted + 16);
  const auto inversion = static_cast<Key>(largest ? ~Key{0} : 0);
  const LineSet lines(axis, {&source.layout(), &target.layout()});
  const Scratch<Ranked<Key>> scratch(op, checked_multiply(op, capacity, 2), lines.members());
  lines.run([&](const std::int64_t* offsets, std::int64_t /*lines*/, std::int64_t member) {
    const Strided<const T> from{source.data() + offsets[0], 0, source.strides()[axis]};
    const Strided<std::int64_t> to{target.data() + offsets[1], 0, target.strides()[axis]};
    const auto key_at = [from, inversion](std::int64_t index) {
      return static_cast<Key>(to_tying_key(value_of(from.at(0, index))) ^ inversion);
    };
    const Ranked<Key>* const best = lowest_entries(scratch.data(member), capacity, wanted, length, key_at);
    for (std::int64_t index = 0; index < wanted; ++index) *to.at(0, index) = best[index].position;
  });
}

template <class T>
constexpr ArgsortLoop<T> fill(Target /*target*/, ArgsortLoop<T> /*entry*/) {
  return {&argsort_lines<T>};
}

/// The positions of the smallest or largest elements along one axis, as many as the target has room for, in order.
/// NaN is the largest, and ties go to the earlier position.
template <class T, class S>
void argsort_kernel(Cpu /*backend*/, const char* op, std::int64_t axis, bool largest,
                    const TensorSpan<std::int64_t, S>& target, const TensorSpan<const T, S>& source) {
  chosen<ArgsortLoop<T>>().run(op, axis, largest, on_host(target), on_host(source));
}

}  // namespace TENSPAN_BUILD

}  // namespace tenspan::detail
