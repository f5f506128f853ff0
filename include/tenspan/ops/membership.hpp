#pragma once

#include <cstdint>
#include <initializer_list>

#include "tenspan/ops/arithmetic.hpp"
#include "tenspan/ops/compare.hpp"
#include "tenspan/ops/literal.hpp"
#include "tenspan/ops/sort.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// Looks integers up in a table with a flag for each value from `least` to `most`, and one for all others.
template <class T, class S>
Tensor<bool, Dense<S>> found_in_table(const TensorSpan<const T, S>& values, const TensorSpan<const T, S>& members,
                                      T least, T most) {
  const std::int64_t spread = to_int64(most) - to_int64(least);
  const auto flags = zeros<bool, S>({spread + 2}, on_device(values.device()));
  const auto entry_of = [&](const auto& numbers) {
    return apply("isin", Subtract{}, NewResult{}, astype<std::int64_t>(numbers), least);
  };
  put_along_axis(flags, entry_of(members), true, 0);
  return take(flags, apply("isin", Clip{}, NewResult{}, entry_of(values), -1, spread + 1), 0);
}

template <class T, class S>
Tensor<bool, Dense<S>> found_among(const TensorSpan<const T, S>& values, const TensorSpan<const T, S>& members) {
  constexpr std::int64_t most_compared = 12;
  if (members.size() <= most_compared) {
    auto found = zeros<bool, S>(values.shape(), on_device(values.device()));
    for (std::int64_t index = 0; index < members.size(); ++index)
      logical_or(found, tenspan::equal(values, members.slice(index)), into(found));
    return found;
  }
  if constexpr (Integer<T>) {
    const T least = read_item(tenspan::min(members));
    const T most = read_item(tenspan::max(members));
    const double spread = static_cast<double>(most) - static_cast<double>(least);
    if (magnitude(static_cast<double>(most)) < 0x1p52 &&
        spread < 8 * static_cast<double>(values.size() + members.size()))
      return found_in_table(values, members, least, most);
  }
  const auto sorted = tenspan::sort(members);
  return tenspan::equal(take(sorted, searchsorted(sorted.slice(range({}, -1)), values), 0), values);
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// Whether each element equals any of the members. NaN equals nothing.
template <DenseOperand A, DenseOperand Members, Destination Out = NewResult>
auto isin(const A& a, const Members& members, const Out& out = {}) {
  const auto listed = detail::flattened("isin", detail::checked_span<element_t<A>, space_t<A>>(members));
  return detail::deliver("isin", detail::found_among(detail::const_span(a), listed.const_tensor_span()), out);
}

/// The same for listed members: `isin(labels, {3, 7})`.
template <DenseOperand A, Destination Out = NewResult>
auto isin(const A& a, std::initializer_list<element_t<A>> members, const Out& out = {}) {
  return isin(a, tensor<element_t<A>, space_t<A>>({members.size()}, members, on_device(a.device())), out);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
