// The reducers of variances and norms. The squares of floats can neither overflow nor vanish if they are added in
// double. For 64-bit elements there is nothing wider, so each such reducer has a slower `Safe` twin.

namespace tenspan::detail::TENSPAN_TARGET {

/// double, or its complex type.
template <class T>
using precise_t = running_t<mean_t<T>>;

template <class V>
TENSPAN_ANYWHERE auto squared_magnitude(V value) {
  if constexpr (Complex<V>) {
    return value.real() * value.real() + value.imag() * value.imag();
  } else {
    return value * value;
  }
}

/// `sqrt(a * a + b * b)` of doubles that are not negative, with no overflow or underflow on the way.
template <class V>
TENSPAN_ANYWHERE V diagonal_of(V a, V b) {
  const V sum = a + b;
#if defined(__CUDA_ARCH__)
  // A device's `hypot` is inline, where its square root makes a call that spills registers. It lets infinity hide NaN.
  return IsNan{}(sum) ? sum : ::hypot(a, b);
#else
  const auto power = [&](double if_large, double if_small) {
    return choose(sum > V(0x1p500), V(if_large), choose(sum < V(0x1p-500), V(if_small), V(1)));
  };
  const V scale = power(0x1p-600, 0x1p600);
  return square_root(multiply_add(a * scale, a * scale, squared_magnitude(b * scale))) * power(0x1p600, 0x1p-600);
#endif
}

/// The base of the reducers that add up real numbers made from elements of any type.
template <class T, class Wide>
using AddingReals = Adding<Wide, real_t<Wide>, real_t<mean_t<T>>>;

/// The base of those whose state is the root of a sum of squares, and so is in range whenever their result is.
template <class T, class Wide>
struct AddingUnderRoot : AddingReals<T, Wide> {
  template <class V>
  TENSPAN_ANYWHERE auto prepare(V value, V center) const {
    return magnitude(value - center);
  }
  template <class V>
  TENSPAN_ANYWHERE static V combine(V a, V b) {
    return diagonal_of(a, b);
  }
};

/// A mean of doubles whose sum cannot overflow. That of tiny ones loses digits.
template <class T, class Wide>
struct ShrunkMean : Adding<Wide, Wide, Wide> {
  template <class V>
  TENSPAN_ANYWHERE V prepare(V value, V /*center*/) const {
    return value * V(0x1p-48);
  }
  TENSPAN_HOST_DEVICE Wide finish(Wide sum, Wide /*center*/, std::int64_t count) const {
    return sum / static_cast<double>(count) * 0x1p48;
  }
};

/// The mean, less the error that a second pass finds in it. That of equal elements is exact.
template <class T, class Wide = precise_t<T>>
struct RefinedMean : Adding<Wide, Wide, Wide> {
  using Center = ShrunkMean<T, Wide>;

  template <class V>
  TENSPAN_ANYWHERE V prepare(V value, V mean) const {
    return value - mean;
  }
  TENSPAN_HOST_DEVICE Wide finish(Wide sum, Wide mean, std::int64_t count) const {
    return IsFinite{}(sum) ? mean + sum / static_cast<double>(count) : mean;
  }
};

struct VarianceSettings {
  [[nodiscard]] TENSPAN_HOST_DEVICE double degrees(std::int64_t count) const {
    return larger(static_cast<double>(count) - degrees_lost, 0.0);
  }

  double degrees_lost;
  bool root;
};

/// The variance, or its root. Squaring distances from the mean, found first, avoids cancellation.
template <class T, class Wide = precise_t<T>>
struct Variance : AddingReals<T, Wide> {
  using Center = Mean<T, Wide, Wide>;
  VarianceSettings settings;

  template <class V>
  TENSPAN_ANYWHERE auto prepare(V value, V mean) const {
    return squared_magnitude(value - mean);
  }
  TENSPAN_HOST_DEVICE auto finish(double sum, Wide /*mean*/, std::int64_t count) const {
    const double variance = sum / settings.degrees(count);
    return static_cast<real_t<mean_t<T>>>(settings.root ? std::sqrt(variance) : variance);
  }
};

template <class T, class Wide = precise_t<T>>
struct SafeVariance : AddingUnderRoot<T, Wide> {
  using Center = RefinedMean<T, Wide>;
  VarianceSettings settings;

  TENSPAN_HOST_DEVICE double finish(double length, Wide /*mean*/, std::int64_t count) const {
    const double deviation = length / std::sqrt(settings.degrees(count));
    return settings.root ? deviation : deviation * deviation;
  }
};

template <class T, class Wide = precise_t<T>>
struct EuclideanNorm : AddingReals<T, Wide> {
  template <class V>
  TENSPAN_ANYWHERE auto prepare(V value, V /*center*/) const {
    return squared_magnitude(value);
  }
  TENSPAN_HOST_DEVICE auto finish(double sum, Wide /*center*/, std::int64_t /*count*/) const {
    return static_cast<real_t<mean_t<T>>>(std::sqrt(sum));
  }
};

template <class T, class Wide = precise_t<T>>
struct SafeEuclideanNorm : AddingUnderRoot<T, Wide> {};

/// `size ^ order`, for each lane.
template <class V>
TENSPAN_HOST_DEVICE V raised(V size, lane_t<V> order) {
  if constexpr (is_batch<V> && !std::same_as<lane_t<V>, float>) {
    return each_lane(Power{}, size, V(order));
  } else {
    return Power{}(size, V(order));
  }
}

/// The norm of an order above -1 and up to 1, whose powers lie nearer to 1 than the elements do.
template <class T, class Wide = compute_t<mean_t<T>>>
struct LowOrderNorm : AddingReals<T, Wide> {
  real_t<Wide> order;

  template <class V>
  TENSPAN_HOST_DEVICE auto prepare(V value, V /*center*/) const {
    if (order == 0) return indicator(value);
    return order == 1 ? magnitude(value) : raised(magnitude(value), order);
  }
  TENSPAN_HOST_DEVICE auto finish(real_t<Wide> sum, Wide /*center*/, std::int64_t /*count*/) const {
    const auto wide = static_cast<double>(sum);
    return static_cast<real_t<mean_t<T>>>(order == 0 ? wide : std::pow(wide, 1 / static_cast<double>(order)));
  }
};

/// The norm of order infinity, or minus infinity.
template <bool Largest, class T, class Wide = compute_t<mean_t<T>>, class Result = real_t<mean_t<T>>>
struct ExtremeNorm : Choosing<Largest, Wide, real_t<Wide>, Result> {
  TENSPAN_HOST_DEVICE static real_t<Wide> identity() { return Largest ? 0 : infinity<real_t<Wide>>; }
  template <class V>
  TENSPAN_ANYWHERE auto prepare(V value, V /*center*/) const {
    return magnitude(value);
  }
};

/// The norm of any other finite order, in units of the element whose power is largest.
template <bool Positive, class T, class Wide = compute_t<mean_t<T>>>
struct HighOrderNorm : AddingReals<T, Wide> {
  using Center = ExtremeNorm<Positive, T, Wide, Wide>;
  real_t<Wide> order;

  template <class V>
  TENSPAN_HOST_DEVICE auto prepare(V value, V unit) const {
    return raised(magnitude(value) / Real{}(unit), order);
  }
  TENSPAN_HOST_DEVICE auto finish(real_t<Wide> sum, Wide center, std::int64_t /*count*/) const {
    const double unit = Real{}(center);
    const bool decides = unit == 0 || !IsFinite{}(unit);
    return static_cast<real_t<mean_t<T>>>(
        decides ? unit : unit * std::pow(static_cast<double>(sum), 1 / static_cast<double>(order)));
  }
};

/// A plain sum of squares that says whether overflow, underflow or the rounding of its center may have shown.
template <class Plain>
struct Doubting : Plain {
  using Sum = typename Plain::State;

  /// A square is never flushed to 0, so that a sum of 0 is certain.
  template <class V>
  TENSPAN_ANYWHERE auto prepare(V value, V center) const {
    using Term = decltype(Plain::prepare(value, center));
    return choose(value != center, larger(Term(smallest_normal<Sum>), Plain::prepare(value, center)), Term(0));
  }

  [[nodiscard]] auto finish(Sum sum, typename Plain::Input center, std::int64_t count) const {
    constexpr Sum epsilon = std::numeric_limits<Sum>::epsilon();
    // The center is off by a few epsilon, and the square of that must be lost in rounding the result.
    const Sum share = 16 * epsilon * epsilon / static_cast<Sum>(std::numeric_limits<typename Plain::Result>::epsilon());
    const Sum least =
        static_cast<Sum>(count) * (4 * smallest_normal<Sum> / epsilon + share * squared_magnitude(center));
    if (sum != 0 && !(sum >= least && sum <= highest<Sum>)) in_doubt->store(true, std::memory_order_relaxed);
    return Plain::finish(sum, center, count);
  }

  std::atomic<bool>* in_doubt;
};

/// A sum of squares in the elements' own precision, and one that is always right.
template <template <class, class> class Plain, class T>
using QuickSquares = Plain<T, compute_t<mean_t<T>>>;

template <template <class, class> class Plain, template <class, class> class Safe, class T>
using SureSquares =
    std::conditional_t<sizeof(real_t<T>) < sizeof(double), Plain<T, precise_t<T>>, Safe<T, precise_t<T>>>;

}  // namespace tenspan::detail::TENSPAN_TARGET
