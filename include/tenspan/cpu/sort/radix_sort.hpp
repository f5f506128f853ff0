#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <utility>

#include "tenspan/core/config.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// A key and the place that it came from. The place breaks ties, which makes any sort of these stable.
template <class Key>
struct Ranked {
  Key key;
  std::int64_t position;

  friend bool operator<(const Ranked& a, const Ranked& b) {
    return a.key < b.key || (a.key == b.key && a.position < b.position);
  }
};

template <std::unsigned_integral Key>
Key key_of(Key key) {
  return key;
}

template <class Key>
Key key_of(const Ranked<Key>& entry) {
  return entry.key;
}

/// Sorts stably by digits of `Bits` bits, lowest first, moving between two arrays. Returns the one that ends sorted.
template <int Bits, class Entry>
Entry* radix_sort(Entry* entries, Entry* spare, std::int64_t count) {
  constexpr int key_bits = 8 * sizeof(key_of(*entries));
  constexpr std::size_t buckets = std::size_t{1} << Bits;
  const auto digit = [](const Entry& entry, int shift) {
    return static_cast<std::size_t>(key_of(entry) >> shift) % buckets;
  };
  std::uint64_t varying = 0;
  for (std::int64_t index = 0; index < count; ++index) varying |= key_of(entries[index]) ^ key_of(*entries);
  for (int shift = 0; shift < key_bits; shift += Bits) {
    if ((varying >> shift) % buckets == 0) continue;
    std::int64_t places[buckets]{};
    TENSPAN_UNROLL(4)
    for (std::int64_t index = 0; index < count; ++index) ++places[digit(entries[index], shift)];
    std::int64_t total = 0;
    for (std::int64_t& place : places) total += std::exchange(place, total);
    TENSPAN_UNROLL(4)
    for (std::int64_t index = 0; index < count; ++index) {
      const Entry entry = entries[index];
      spare[places[digit(entry, shift)]++] = entry;
    }
    std::swap(entries, spare);
  }
  return entries;
}

/// Sorts keys, or ranked keys that come in order of position. Returns whichever of the two arrays ends sorted.
template <class Entry>
[[gnu::noinline]] Entry* sort_entries(Entry* entries, Entry* spare, std::int64_t count) {
  constexpr std::int64_t key_bytes = sizeof(key_of(*entries));
  if (count <= 16 * key_bytes) {
    std::sort(entries, entries + count);
    return entries;
  }
  if constexpr (key_bytes >= 4) {
    if (count >= 4096) return radix_sort<11>(entries, spare, count);
  }
  return radix_sort<8>(entries, spare, count);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
