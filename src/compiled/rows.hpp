#pragma once

// Each file beside this one compiles some rows of the table of kernels, for every instruction set. All of them have the
// baseline's flags, so only the wider targets' own functions hold wider instructions.

#include <cstdint>
#include <type_traits>

#include "tenspan/core/type_list.hpp"
#include "tenspan/cpu/copy/block_copy.hpp"

namespace tenspan::detail {

template <class Entry>
[[gnu::used]] constinit const TableRow<Entry> CompiledTable<Entry>::row =
    filled_row<Entry, Entry::builds.wide_in_library>();

// Other kernels use these, and would each compile them again.
#if !defined(TENSPAN_DEFINE_COPIES)
extern template struct CompiledTable<CopyLoop<1>>;
extern template struct CompiledTable<CopyLoop<2>>;
extern template struct CompiledTable<CopyLoop<4>>;
extern template struct CompiledTable<CopyLoop<8>>;
#endif

/// Has this file define the rows that belong in the library. Naming a row is enough, so no caller need ever run.
template <class... Entries>
void provide() {
  [[maybe_unused]] const auto name = []<class Entry>(std::type_identity<Entry>) {
    if constexpr (Entry::builds.in_library) static_cast<void>(CompiledTable<Entry>::row.columns + 0);
  };
  (name(std::type_identity<Entries>{}), ...);
}

/// Calls `visit.operator()<T>()` for each type of a list.
template <class... Types>
void each_type(TypeList<Types...> /*list*/, [[maybe_unused]] const auto& visit) {
  (visit.template operator()<Types>(), ...);
}

template <class... Types>
using compiled_among = joined_t<listed_if<is_compiled<Types>, Types>...>;

using CompiledTypes = compiled_among<bool, std::uint8_t, std::int32_t, std::int64_t, float16, bfloat16, float, double>;
using CompiledFloats = compiled_among<float, double>;
using IndexTypes = TypeList<std::int32_t, std::int64_t>;

}  // namespace tenspan::detail
