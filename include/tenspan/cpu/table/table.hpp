#pragma once

// The table of kernels. It has a column for each instruction set, and a row for each *entry*: a struct of pointers to
// loops, whose types belong to no target. `fill(Target, Entry)` gives a target's loops, and `chosen<Entry>()` those
// that run. Only the rows that a program names are compiled.

#include <cstdint>
#include <type_traits>

#include "tenspan/core/dtype.hpp"
#include "tenspan/core/span.hpp"
#include "tenspan/cpu/table/instruction_set.hpp"
#include "tenspan/math/simd.hpp"

namespace tenspan::detail {

/// Who builds an entry. One that nobody else does is built by the file that uses it, for its own flags.
struct Builds {
  /// Whether `tenspan::compiled` has it, and if so whether for each instruction set.
  bool in_library;
  bool wide_in_library;
  /// Whether the headers alone build it for each instruction set.
  bool wide_in_headers;

  [[nodiscard]] constexpr Builds only_if(bool condition) const {
    return {in_library && condition, wide_in_library, wide_in_headers && condition};
  }
};

template <class T>
inline constexpr bool is_compiled = ((TENSPAN_COMPILED >> static_cast<int>(dtype_of<T>)) & 1) != 0;

/// For loops on elements of type `T` that registers do not speed up, that they do, and that they do several times over.
template <class T>
inline constexpr Builds plain_loops{is_compiled<T>, false, false};
template <class T>
inline constexpr Builds simd_loops{is_compiled<T>, true, false};
template <class T>
inline constexpr Builds hot_loops{is_compiled<T>, true, !Complex<T>};

template <class Entry>
struct TableRow {
  Entry columns[3];
};

/// The rows of `tenspan::compiled`, whose sources define them.
template <class Entry>
struct CompiledTable {
  static const TableRow<Entry> row;
};

/// A span as entries take it, whatever space of the processor's it is in.
template <class T, class S>
TENSPAN_INLINE decltype(auto) on_host(const TensorSpan<T, S>& span) {
  if constexpr (std::same_as<S, Host>) {
    return span;
  } else {
    return TensorSpan<T>(span.data(), span.layout(), 0);
  }
}

inline namespace TENSPAN_BUILD {

template <class Entry, bool Wide>
consteval TableRow<Entry> filled_row() {
  const Entry own = fill(Target{}, Entry{});
  TableRow<Entry> row{{own, own, own}};
#if TENSPAN_BUILD_AVX2
  if constexpr (Wide) row.columns[1] = row.columns[2] = fill(TENSPAN_AVX2_TARGET::Target{}, Entry{});
#endif
#if TENSPAN_BUILD_AVX512
  if constexpr (Wide) row.columns[2] = fill(TENSPAN_AVX512_TARGET::Target{}, Entry{});
#endif
  return row;
}

template <class Entry>
inline constexpr TableRow<Entry> header_row = filled_row<Entry, true>();

template <class Entry>
inline constexpr Entry own_entry = fill(Target{}, Entry{});

#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wundefined-var-template"
#endif

template <class Entry>
TENSPAN_INLINE const Entry& chosen() {
  if constexpr (Entry::builds.in_library) {
    return CompiledTable<Entry>::row.columns[static_cast<int>(chosen_set())];
  } else if constexpr (Entry::builds.wide_in_headers && !TENSPAN_COMPILED &&
                       (TENSPAN_BUILD_AVX2 || TENSPAN_BUILD_AVX512)) {
    return header_row<Entry>.columns[static_cast<int>(chosen_set())];
  } else {
    return own_entry<Entry>;
  }
}

#if defined(__clang__)
#pragma clang diagnostic pop
#endif

}  // namespace TENSPAN_BUILD

}  // namespace tenspan::detail
