#pragma once

#include <cmath>
#include <cstdint>
#include <utility>

#include "tenspan/cpu/reduce/distances.hpp"
#include "tenspan/ops/arithmetic.hpp"
#include "tenspan/ops/composed.hpp"
#include "tenspan/ops/reduce.hpp"
#include "tenspan/ops/transcendental.hpp"

namespace tenspan {

/// How `cdist` measures, by SciPy's names.
enum class Metric : std::uint8_t { euclidean, sqeuclidean, cityblock, chebyshev, cosine };

namespace detail::inline TENSPAN_BUILD {

/// What a thread of a device does. It adds up a long row in stretches, which keeps the rounding error small.
template <Gathering How, class T>
struct OneDistance {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t index) const {
    const T* const own = job.left + index / job.columns * job.depth;
    const T* const other = job.right + index % job.columns;
    T total = 0;
    for (std::int64_t step = 0; step < job.depth;) {
      T part = 0;
      for (const std::int64_t end = smaller(step + 256, job.depth); step < end; ++step)
        part = Gathered<How>::with(part, own[step] - other[step * job.columns]);
      total = Gathered<How>::joined(total, part);
    }
    job.results[index] = total;
  }

  /// Its right matrix is transposed, so that neighbouring threads read neighbouring elements.
  DistanceJob<T> job;
};

/// From the differences themselves. A matrix product would be quicker, but loses the distances of near points.
template <Gathering How, class T, class S>
Tensor<T, Dense<S>> gathered_differences(const Tensor<const T, Dense<S>>& a, const Tensor<const T, Dense<S>>& b) {
  const auto left = ascontiguousarray(a);
  const auto right = ascontiguousarray(HostAccessible<S> ? b : b.transpose());
  auto result = allocate_tensor<T, S>("cdist", {a.extent(0), b.extent(0)}, a.device());
  if (result.empty()) return result;
  const DistanceJob<T> job{left.data(), right.data(), a.extent(0), b.extent(0), a.extent(1), result.data()};
  if constexpr (HostAccessible<S>) {
    find_distances<How>(job);
  } else {
    each_index_kernel(typename S::backend{}, a.device(), result.size(), OneDistance<How, T>{job});
  }
  return result;
}

/// Whether coordinates are so large or so small that their squares would overflow or vanish.
template <DenseOperand A>
bool squares_leave_float(const A& a, const A& b) {
  const float size = read_item(hypot(tenspan::norm(a), tenspan::norm(b)));
  return !(size > 1e-9F && size < 1e18F);
}

template <class T, class S>
Tensor<T, Dense<S>> distances(const Tensor<const T, Dense<S>>& a, const Tensor<const T, Dense<S>>& b, Metric metric) {
  if (metric == Metric::cityblock) return gathered_differences<Gathering::magnitudes>(a, b);
  if (metric == Metric::chebyshev) return gathered_differences<Gathering::largest>(a, b);
  if (metric == Metric::cosine) {
    const auto directions = [](const auto& rows) { return divide(rows, tenspan::norm(rows, {1}, keepdims)); };
    return divide(gathered_differences<Gathering::squares, T, S>(directions(a), directions(b)), 2);
  }
  if constexpr (std::same_as<T, float>) {
    if (squares_leave_float(a, b)) return astype<T>(distances<double, S>(astype<double>(a), astype<double>(b), metric));
  }
  auto squares = gathered_differences<Gathering::squares>(a, b);
  return metric == Metric::sqeuclidean ? squares : tenspan::sqrt(std::move(squares));
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The distance from each row of `a` to each row of `b`, as a matrix. Integers give double.
template <DenseOperand A, DenseOperand B, Destination Out = NewResult>
auto cdist(const A& a, const B& b, Metric metric = Metric::euclidean, const Out& out = {}) {
  using T = detail::real_statistic_t<A>;
  if (a.rank() != 2 || b.rank() != 2 || a.extent(1) != b.extent(1))
    detail::fail<ShapeError>("cdist: shapes {} and {} are not matrices with rows of one length", a.shape(), b.shape());
  detail::check_same_device("cdist", a.device(), b.device());
  auto result = detail::distances(detail::as_type<T>(a), detail::beside<T, A>(b), metric);
  return detail::deliver_as<detail::mean_t<element_t<A>>>("cdist", std::move(result), out);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
