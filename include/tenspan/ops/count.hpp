#pragma once

// The distinct values of a tensor, and how often each occurs.

#include <algorithm>
#include <cstdint>

#include "tenspan/ops/along_axis.hpp"
#include "tenspan/ops/mask.hpp"
#include "tenspan/ops/sort.hpp"

namespace tenspan {

/// What `unique_all` returns.
template <class T, Space S>
struct Unique {
  /// The distinct values, sorted.
  Tensor<T, Dense<S>> values;
  /// The row-major position at which each first occurs.
  Tensor<std::int64_t, Dense<S>> indices;
  /// For each element of the input, and in its shape, the index of its value.
  Tensor<std::int64_t, Dense<S>> inverse_indices;
  /// How often each occurs.
  Tensor<std::int64_t, Dense<S>> counts;
};

namespace detail::inline TENSPAN_BUILD {

/// In sorted order: whether a value starts a new run. All NaNs are one run.
struct StartsRun {
  TENSPAN_SCALAR_CALL(bool, V previous, V value) { return both(previous != value, !is_nan(previous)); }
};

template <class T, class S>
Tensor<bool, Dense<S>> run_starts(const Tensor<T, Dense<S>>& sorted) {
  auto starts = ones<bool, S>(sorted.shape(), on_device(sorted.device()));
  map(StartsRun{}, sorted.slice(range({}, -1)), sorted.slice(range(1, {})), into(starts.slice(range(1, {}))));
  return starts;
}

/// Adds up `weights` by bin, as type `T`.
template <class T, DenseOperand Bins, class Weights, Destination Out>
auto add_by_bin(const Bins& given, const Weights& weights, std::int64_t minlength, const Out& out) {
  using S = space_t<Bins>;
  const auto& bins = checked_indices<S>(given);
  if (bins.rank() != 1) fail<ShapeError>("bincount: the bins have shape {}, not one axis", bins.shape());
  if (minlength < 0) fail<ValueError>("bincount: the least length {} is negative", minlength);
  if (!bins.empty()) {
    const auto lowest = read_item(tenspan::min(bins));
    if (std::cmp_less(lowest, 0)) fail<ValueError>("bincount: the bin {} is negative", lowest);
    minlength = std::max(minlength, checked_add("bincount", to_int64(read_item(tenspan::max(bins))), 1));
  }
  auto totals = filled<T, S>("bincount", {minlength}, 0, on_device(bins.device()));
  scatter_with<Add>("bincount", totals, bins, weights, 0, into(totals));
  return deliver("bincount", std::move(totals), out);
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The distinct values, sorted, on one axis. All NaNs count as one.
template <DenseOperand A, Destination Out = NewResult>
auto unique(const A& a, const Out& out = {}) {
  const auto sorted = tenspan::sort(detail::flattened("unique", a));
  return detail::deliver("unique", extract(detail::run_starts(sorted), sorted), out);
}

/// The distinct values with their first positions, their counts, and the indices that rebuild the input.
template <DenseOperand A>
Unique<element_t<A>, space_t<A>> unique_all(const A& a) {
  const auto flat = detail::flattened("unique", a);
  const auto order = argsort(flat);
  const auto sorted = take(flat, order, 0);
  const auto starts = detail::run_starts(sorted);
  const auto groups = detail::apply("unique", detail::Subtract{}, NewResult{}, cumsum(starts), 1);
  return {extract(starts, sorted), extract(starts, order), scatter(groups, order, groups, 0).view(a.shape()),
          detail::add_by_bin<std::int64_t>(groups, 1, 0, NewResult{})};
}

/// How often each of 0, 1, 2 and so on occurs, in at least `minlength` bins. Throws ValueError for a negative element.
template <DenseOperand Bins, Destination Out = NewResult>
auto bincount(const Bins& bins, std::int64_t minlength = 0, const Out& out = {}) {
  return detail::add_by_bin<std::int64_t>(bins, 1, minlength, out);
}

/// The sum of the weights that fall in each bin, in double.
template <DenseOperand Bins, DenseOperand Weights, Destination Out = NewResult>
auto bincount(const Bins& bins, const Weights& weights, std::int64_t minlength = 0, const Out& out = {}) {
  static_cast<void>(detail::OnOrdered::admits<element_t<Weights>>());
  if (weights.shape() != bins.shape()) {
    detail::fail<ShapeError>("bincount: weights of shape {} do not match bins of shape {}", weights.shape(),
                             bins.shape());
  }
  return detail::add_by_bin<double>(bins, astype<double>(weights), minlength, out);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
