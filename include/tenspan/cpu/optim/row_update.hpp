#pragma once

#include <algorithm>
#include <cstdint>

#include "tenspan/cpu/table/table.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/math/update_rules.hpp"

namespace tenspan::detail {

/// The loop of one of the `ListedRules`. It takes any target's, since those have the same members.
template <int Number, class T>
struct UpdateLoop {
  static constexpr Builds builds = simd_loops<T>;
  void (*run)(const void* rule, const RowUpdate<T>& update, std::int64_t begin, std::int64_t end);
};

}  // namespace tenspan::detail

#define TENSPAN_LOOPS "tenspan/cpu/optim/row_update.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class Rule, class T>
void update_rows_kernel(Cpu /*backend*/, const Rule& rule, const RowUpdate<T>& update) {
  if constexpr (TENSPAN_HOST_PASS) {
    const auto run = chosen<UpdateLoop<position_in<Rule, ListedRules<compute_t<T>>>, T>>().run;
    Partition(update.count * update.width, 4).run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
      run(&rule, update, begin, end);
    });
  }
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
