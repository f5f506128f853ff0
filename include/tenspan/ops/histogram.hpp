#pragma once

// Counting values by bins. A bin holds its lower edge, and the last one its upper edge too. NaN, and values outside the
// edges, are in none.

#include <cmath>
#include <cstdint>
#include <optional>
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
  /// The edges of each.
  Tensor<T, Dense<S>> x_edges;
  Tensor<T, Dense<S>> y_edges;
};

namespace detail::inline TENSPAN_BUILD {

/// Values in their bins.
template <class T, class S>
class Binned {
 public:
  template <DenseOperand A, class Bins>
  Binned(const char* op, const A& a, const Bins& given) : op_(op), values_(ascontiguousarray(as_type<T>(a))) {
    double bins_per_unit = 0;
    if constexpr (DenseOperand<Bins>) {
      take_edges(astype<T>(given));
    } else {
      bins_per_unit = make_edges(given);
    }
    bins = allocate_tensor<std::int64_t, S>(op, {a.size()}, a.device());
    each_run(typename S::backend{}, a.device(), a.size(), 4,
             Binning<T>{values_.data(), edges.data(), count(), bins_per_unit, bins.data()});
  }

  [[nodiscard]] std::int64_t count() const { return edges.size() - 1; }

  Tensor<T, Dense<S>> edges;
  /// Each value's, or `count()` if it has none.
  Tensor<std::int64_t, Dense<S>> bins;

 private:
  void take_edges(const Tensor<T, Dense<S>>& given) {
    edges = given;
    if (edges.rank() != 1 || edges.size() < 2)
      fail<ShapeError>("{}: the edges have shape {}, not one axis of two or more", op_, edges.shape());
    check_same_device(op_, values_.device(), edges.device());
    if (!is_rising(edges)) fail<ValueError>("{}: the edges do not rise throughout", op_);
  }

  [[nodiscard]] std::pair<double, double> range_of_values() const {
    const double low = values_.empty() ? not_a_number<double> : read_item(nanmin(values_));
    return std::isnan(low) ? std::pair(0.0, 1.0) : std::pair<double, double>(low, read_item(nanmax(values_)));
  }

  /// Returns the bins in a unit of length, or zero if that overflows.
  double make_edges(const EvenBins& even) {
    if (even.count < 1) fail<ValueError>("{}: there must be a bin, not {}", op_, even.count);
    auto [low, high] = even.limits ? *even.limits : range_of_values();
    if (!(low <= high) || !std::isfinite(high - low))
      fail<ValueError>("{}: the range from {} to {} is not finite and rising; give one as {bins, low, high}", op_, low,
                       high);
    const double margin = low == high ? 0.5 : 0;
    edges = linspace<T, S>(low - margin, high + margin, checked_add(op_, even.count, 1), on_device(values_.device()));
    const double bins_per_unit = static_cast<double>(even.count) / (high - low + 2 * margin);
    return std::isfinite(bins_per_unit) ? bins_per_unit : 0;
  }

  const char* op_;
  Tensor<const T, Dense<S>> values_;
};

/// How many of the places are each number below `size`.
template <class S>
auto tally(const char* op, const Tensor<std::int64_t, Dense<S>>& places, std::int64_t size, const Shape& /*shape*/) {
  auto totals = filled<std::int64_t, S>(op, {size}, 0, on_device(places.device()));
  scatter_with<Add>(op, totals, places, 1, 0, into(totals));
  return totals;
}

/// The same with a weight for each, which must have the given shape.
template <class S, DenseOperand Weights>
auto tally(const char* op, const Tensor<std::int64_t, Dense<S>>& places, std::int64_t size, const Shape& shape,
           const Weights& weights) {
  static_cast<void>(OnOrdered::admits<element_t<Weights>>());
  if (weights.shape() != shape)
    fail<ShapeError>("{}: weights of shape {} do not match values of shape {}", op, weights.shape(), shape);
  auto totals = filled<double, S>(op, {size}, 0, on_device(places.device()));
  scatter_with<Add>(op, totals, places, flattened(op, as_type<double>(weights)), 0, into(totals));
  return totals;
}

template <class... Weights>
using tally_t = std::conditional_t<sizeof...(Weights) == 0, std::int64_t, double>;

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// Counts all the elements by bins, which are `EvenBins` or a tensor of rising edges. A tensor of weights may follow.
template <DenseOperand A, class Bins = EvenBins, DenseOperand... Weights>
  requires(sizeof...(Weights) <= 1)
auto histogram(const A& a, const Bins& bins = {}, const Weights&... weights) {
  const detail::Binned<detail::real_statistic_t<A>, space_t<A>> binned("histogram", a, bins);
  const auto totals = detail::tally("histogram", binned.bins, binned.count() + 1, a.shape(), weights...);
  return Histogram<detail::tally_t<Weights...>, detail::real_statistic_t<A>, space_t<A>>{totals.slice(range({}, -1)),
                                                                                         binned.edges};
}

/// Counts points by their bins in `x` and in `y`, each given as for `histogram`. A tensor of weights may follow.
template <DenseOperand A, DenseOperand B, class XBins = EvenBins, class YBins = EvenBins, DenseOperand... Weights>
  requires(sizeof...(Weights) <= 1)
auto histogram2d(const A& x, const B& y, const XBins& x_bins, const YBins& y_bins, const Weights&... weights) {
  constexpr const char* op = "histogram2d";
  using T = detail::real_statistic_t<A>;
  if (x.shape() != y.shape()) detail::fail<ShapeError>("{}: shapes {} and {} differ", op, x.shape(), y.shape());
  const detail::Binned<T, space_t<A>> rows(op, x, x_bins);
  const detail::Binned<T, space_t<A>> columns(op, detail::checked_span<element_t<A>, space_t<A>>(y), y_bins);
  const Shape shape{rows.count() + 1, columns.count() + 1};
  const auto places = detail::apply(op, detail::MultiplyAdd{}, NewResult{}, rows.bins, shape[1], columns.bins);
  const auto totals = detail::tally(op, places, detail::checked_size(op, shape), x.shape(), weights...).view(shape);
  return Histogram2d<detail::tally_t<Weights...>, T, space_t<A>>{clone(totals.slice(range({}, -1), range({}, -1))),
                                                                 rows.edges, columns.edges};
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

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
