#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "tenspan/core/list.hpp"
#include "tenspan/cpu/copy/raw_operand.hpp"
#include "tenspan/cpu/elementwise/row.hpp"
#include "tenspan/cpu/memory/scratch.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/math/functions.hpp"

#if TENSPAN_NEEDS_BODIES
#include "tenspan/cpu/elementwise/driver.hpp"
#else
namespace tenspan::detail::inline TENSPAN_DRIVERS {
void run_padded(const RowLoop& loop, Row& row, List<std::int64_t> element_sizes);
void run_elementwise(const RowLoop& loop, List<RawOperand> operands);
}  // namespace tenspan::detail::inline TENSPAN_DRIVERS
#endif

namespace tenspan::detail {

template <class... Types>
using last_t = typename decltype((std::type_identity<Types>{}, ...))::type;

/// The loop of one of the `ListedFunctions`. Its `function` may be any target's, since they have the same members.
template <int Number, class Out, class... In>
struct ListedRowLoop {
  static constexpr bool is_hot = Number < HotFunctions<void>::size && RealFloat<Out>;
  static constexpr Builds builds{is_compiled<Out> && (is_compiled<In> && ...), true, is_hot};
  RowLoop loop;
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/elementwise/loops.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class Function, class Out, class... In>
TENSPAN_INLINE RowLoop row_loop_of(const Function& function) {
  using Listed = ListedFunctions<last_t<In...>>;
  RowLoop loop;
  if constexpr (ListedIn<Function, Listed>) {
    loop = chosen<ListedRowLoop<position_in<Function, Listed>, Out, In...>>().loop;
  } else {
    loop = ElementwiseLoop<Function, Out, In...>::described();
  }
  loop.function = &function;
  return loop;
}

/// Adds an operand to a row that covers the whole output, and says whether its elements line up with that.
template <class T, class S>
TENSPAN_INLINE bool add_to_row(Row& row, int operand, const TensorSpan<T, S>& span) {
  row.data[operand] = bytes_at(span.data());
  if (span.size() == 1 && operand > 0) row.constants |= 1U << operand;
  return span.is_contiguous() && (span.size() == row.count || span.size() == 1);
}

template <class T>
TENSPAN_INLINE bool add_to_row(Row& row, int operand, const Constant<T>& constant) {
  row.data[operand] = bytes_at(&constant.value);
  row.constants |= 1U << operand;
  return true;
}

/// `target = function(sources...)`, where each source is a constant, or a span that broadcasts to the target and is
/// either apart from it or the very same view.
template <class Function, class Out, class S, class... Sources>
void elementwise_kernel(Cpu /*backend*/, const Function& function, const TensorSpan<Out, S>& target,
                        const Sources&... sources) {
  if constexpr (TENSPAN_HOST_PASS) {
    const RowLoop loop = row_loop_of<Function, Out, typename Sources::value_type...>(function);
    // Small contiguous operands are the common case, and planning would cost more than their arithmetic.
    Row row;  // NOLINT(cppcoreguidelines-pro-type-member-init): clearing the unused pointers is measurable
    row.constants = 0;
    row.streaming = false;
    row.count = target.size();
    int operand = 0;
    if (row.count > 0 && row.count < fewest_for_threads && row.count * loop.cost < fewest_for_threads &&
        add_to_row(row, 0, target) && (add_to_row(row, ++operand, sources) && ...)) {
      if (row.count >= loop.shortest) return loop.run(&function, row);
      static constexpr std::int64_t sizes[] = {sizeof(Out), sizeof(typename Sources::value_type)...};
      return run_padded(loop, row, sizes);
    }
    const RawOperand operands[] = {raw_operand(target), raw_operand(sources)...};
    run_elementwise(loop, operands);
  }
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
