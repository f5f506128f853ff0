#pragma once

// Counting values by bins. A bin holds its lower edge, and the last one its upper edge too. NaN, and values outside the
// edges, are in none.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include "tenspan/cpu/index/runs.hpp"
#include "tenspan/ops/along_axis.hpp"
#include "tenspan/ops/missing.hpp"

namespace tenspan {

/// Bins of equal width: `10` of them from the smallest value to the largest, or `{10, low, high}`.
struct EvenBins {
  /// Over the range of the values.
  EvenBins(std::int64_t bins = 10) : count(bins) {}
  /// From `low` to `high`.
  EvenBins(std::int64_t bins, double low, double high) : count(bins), limits({low, high}) {}

  /// The number of bins.
  std::int64_t count;
  /// The first edge and the last, if they were given.
  std::optional<std::pair<double, double>> limits;
};

/// What `histogram` returns.
template <class Count, class T, Space S = Host>
struct Histogram {
  /// For each bin, the number of its values as int64, or the sum of their weights as double.
  Tensor<Count, Dense<S>> counts;
  /// One more than there are bins. They are double for integer values.
  Tensor<T, Dense<S>> edges;
};

/// What `histogram2d` returns.
template <class Count, class T, Space S = Host>
struct Histogram2d {
  /// A row for each bin of `x`, and a column for each of `y`.
  Tensor<Count, Dense<S>> counts;
  /// The edges of the rows.
  Tensor<T, Dense<S>> x_edges;
  /// The edges of the columns.
  Tensor<T, Dense<S>> y_edges;
};

namespace detail::inline TENSPAN_BUILD {

/// The type in which edges are compared with values: given edges are never rounded.
template <class A, class Bins>
struct EdgeType : std::type_identity<real_statistic_t<A>> {};
template <class A, DenseOperand Edges>
struct EdgeType<A, Edges> : std::common_type<real_statistic_t<A>, real_statistic_t<Edges>> {};

template <class A, class... Bins>
using edge_t = std::common_type_t<typename EdgeType<A, Bins>::type...>;

/// The bins along one axis of a histogram.
template <class T, class S>
class BinnedAxis {
 public:
  template <DenseOperand A, DenseOperand Edges>
  BinnedAxis(const char* op, const A& values, const Edges& edges) : op_(op), edges_(astype<T>(edges)) {
    if (edges.rank() != 1 || edges.size() < 2)
      fail<ShapeError>("{}: the edges have shape {}, not one axis of two or more", op, edges.shape());
    check_same_device(op, values.device(), edges.device());
    if (!is_rising(edges_)) fail<ValueError>("{}: the edges do not rise throughout", op);
  }

  template <DenseOperand A>
  BinnedAxis(const char* op, const A& values, const EvenBins& even) : op_(op) {
    if (even.count < 1) fail<ValueError>("{}: there must be a bin, not {}", op, even.count);
    const auto [low, high] = even.limits ? *even.limits : range_of(values);
    if (!(low <= high && low >= lowest<T> && high <= highest<T> && std::isfinite(high - low)))
      fail<ValueError>("{}: the range from {} to {} is not finite and rising; give one after the number of bins", op,
                       low, high);
    const double margin = low == high ? 0.5 : 0;
    edges_ = linspace<T, S>(low - margin, high + margin, checked_add(op, even.count, 1), on_device(values.device()));
    if (!read_item(tenspan::all(less(edges_.slice(range({}, -1)), edges_.slice(range(1, {}))))))
      fail<ValueError>("{}: {} cannot tell {} bins from {} to {} apart; subtract an offset first", op, dtype_of<T>,
                       even.count, low, high);
    bins_per_unit_ = static_cast<double>(even.count) / (high - low + 2 * margin);
  }

  [[nodiscard]] const Tensor<T, Dense<S>>& edges() const { return edges_; }

  /// The bin of each value of a line. One more than the last is for the values that are in none.
  template <DenseOperand A>
  [[nodiscard]] Tensor<std::int64_t, Dense<S>> bins_of(const A& line) const {
    const auto values = ascontiguousarray(as_type<T>(line));
    auto bins = allocate_tensor<std::int64_t, S>(op_, line.shape(), line.device());
    each_run(typename S::backend{}, line.device(), line.size(), 4,
             Binning<T>{values.data(), edges_.data(), edges_.size() - 1, bins_per_unit_, bins.data()});
    return bins;
  }

 private:
  template <DenseOperand A>
  static std::pair<double, double> range_of(const A& values) {
    const auto number = [](const auto& item) { return convert<double>(read_item(item)); };
    const double low = values.empty() ? not_a_number<double> : number(nanmin(values));
    return std::isnan(low) ? std::pair(0.0, 1.0) : std::pair(low, number(nanmax(values)));
  }

  const char* op_;
  Tensor<T, Dense<S>> edges_;
  double bins_per_unit_ = 0;
};

/// The weights on one axis. Throws ShapeError unless they have the values' shape.
template <DenseOperand Weights>
auto checked_weights(const char* op, const Weights& weights, const Shape& shape) {
  static_cast<void>(OnOrdered::admits<element_t<Weights>>());
  if (weights.shape() != shape)
    fail<ShapeError>("{}: weights of shape {} do not match values of shape {}", op, weights.shape(), shape);
  return flattened(op, weights);
}

template <class... Weights>
using tally_t = std::conditional_t<sizeof...(Weights) == 0, std::int64_t, double>;

/// Adds a weight, or else 1, for each of the values to one of `size` totals. `places_of(range)` says to which, for a
/// block of the values in row-major order, so that the places need little memory.
template <DenseOperand A, class Places, DenseOperand... Weights>
auto tally(const char* op, const A& values, std::int64_t size, const Places& places_of, const Weights&... weights) {
  using S = space_t<A>;
  auto totals = filled<tally_t<Weights...>, S>(op, {size}, 0, on_device(values.device()));
  const auto add_blocks = [&](const auto&... lines) {
    const std::int64_t length = std::max<std::int64_t>(size, HostAccessible<S> ? 1 << 17 : 1 << 25);
    for (std::int64_t start = 0; start < values.size(); start += length) {
      const Range block = range(start, start + length);
      if constexpr (sizeof...(lines) == 0) scatter_with<Add>(op, totals, places_of(block), 1, 0, into(totals));
      (scatter_with<Add>(op, totals, places_of(block), as_type<double>(lines.slice(block)), 0, into(totals)), ...);
    }
  };
  add_blocks(checked_weights(op, weights, values.shape())...);
  return totals;
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// Counts all the elements by bins, which are `EvenBins` or a tensor of rising edges. A tensor of weights may follow.
template <DenseOperand A, class Bins = EvenBins, DenseOperand... Weights>
  requires(sizeof...(Weights) <= 1)
auto histogram(const A& a, const Bins& bins = {}, const Weights&... weights) {
  using T = detail::edge_t<A, Bins>;
  const auto values = detail::flattened("histogram", detail::const_span(a));
  const detail::BinnedAxis<T, space_t<A>> axis("histogram", values, bins);
  const auto places_of = [&](const Range& block) { return axis.bins_of(values.slice(block)); };
  const auto totals = detail::tally("histogram", a, axis.edges().size(), places_of, weights...);
  return Histogram<detail::tally_t<Weights...>, T, space_t<A>>{totals.slice(range({}, -1)), axis.edges()};
}

/// Counts points by their bins in `x` and in `y`, each given as for `histogram`. A tensor of weights may follow.
template <DenseOperand A, DenseOperand B, class XBins = EvenBins, class YBins = EvenBins, DenseOperand... Weights>
  requires(sizeof...(Weights) <= 1)
auto histogram2d(const A& x, const B& y, const XBins& x_bins, const YBins& y_bins, const Weights&... weights) {
  constexpr const char* op = "histogram2d";
  using T = detail::edge_t<A, XBins, YBins>;
  if (x.shape() != y.shape()) detail::fail<ShapeError>("{}: shapes {} and {} differ", op, x.shape(), y.shape());
  const auto xs = detail::flattened(op, detail::const_span(x));
  const auto ys = detail::flattened(op, detail::checked_span<element_t<A>, space_t<A>>(y));
  const detail::BinnedAxis<T, space_t<A>> rows(op, xs, x_bins);
  const detail::BinnedAxis<T, space_t<A>> columns(op, ys, y_bins);
  const Shape shape{rows.edges().size(), columns.edges().size()};
  const auto places_of = [&](const Range& block) {
    return detail::apply(op, detail::MultiplyAdd{}, NewResult{}, rows.bins_of(xs.slice(block)), shape[1],
                         columns.bins_of(ys.slice(block)));
  };
  const auto totals = detail::tally(op, x, detail::checked_size(op, shape), places_of, weights...).view(shape);
  return Histogram2d<detail::tally_t<Weights...>, T, space_t<A>>{clone(totals.slice(range({}, -1), range({}, -1))),
                                                                 rows.edges(), columns.edges()};
}

/// The same with the same bins, by default ten, on both axes.
template <DenseOperand A, DenseOperand B, class Bins = EvenBins>
auto histogram2d(const A& x, const B& y, const Bins& bins = {}) {
  return histogram2d(x, y, bins, bins);
}

/// A histogram's counts as a probability density, whose integral over the bins is 1.
template <class Count, class T, class S>
Tensor<double, Dense<S>> density(const Histogram<Count, T, S>& found) {
  const auto counts = astype<double>(found.counts);
  return divide(divide(counts, sum(counts)), diff(astype<double>(found.edges)));
}

/// The same in two dimensions.
template <class Count, class T, class S>
Tensor<double, Dense<S>> density(const Histogram2d<Count, T, S>& found) {
  const auto counts = astype<double>(found.counts);
  const auto areas = multiply(diff(astype<double>(found.x_edges)).unsqueeze(1), diff(astype<double>(found.y_edges)));
  return divide(divide(counts, sum(counts)), areas);
}

/// The number of each element's bin, for edges that rise or fall. A bin holds its smaller edge, or with `right` its
/// larger one. Throws ValueError if the edges are in neither order.
template <DenseOperand A, DenseOperand Edges, Destination Out = NewResult>
auto digitize(const A& a, const Edges& edges, bool right = false, const Out& out = {}) {
  const auto given = detail::checked_span<element_t<A>, space_t<A>>(edges);
  detail::check_is_line("digitize", "the edges", given.shape());
  const Side side = right ? Side::left : Side::right;
  if (detail::is_rising(given)) return searchsorted(given, a, side, out);
  if (!detail::is_rising(given.flip()))
    detail::fail<ValueError>("digitize: the edges neither rise nor fall throughout");
  auto bins = searchsorted(given.flip(), a, side);
  return detail::deliver(
      "digitize", detail::apply("digitize", detail::Subtract{}, NewResult{}, given.size(), std::move(bins)), out);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
