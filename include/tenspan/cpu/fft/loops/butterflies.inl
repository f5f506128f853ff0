// The butterflies, by decimation in frequency.

namespace tenspan::detail::TENSPAN_TARGET {

/// The points of a butterfly, in a group. All are read before any is written.
template <class T, bool Twiddled = false>
struct ButterflyPoints {
  using Real = T;

  [[nodiscard]] TENSPAN_INLINE FourierPoint<T> get(std::int64_t index) const {
    return load_point(first + index * stride);
  }

  TENSPAN_INLINE void put(std::int64_t index, FourierPoint<T> value) const {
    if (Twiddled && index > 0) value = product_of(value, repeated_point(twiddles + 2 * (index - 1)));
    store_point(first + index * stride, value);
  }

  T* first;
  std::int64_t stride;
  const T* twiddles = nullptr;
};

/// The same in columns of interleaved values, to read, with the columns in shuffled order.
template <class T>
struct ColumnSource {
  using Real = T;

  [[nodiscard]] TENSPAN_INLINE FourierPoint<T> get(std::int64_t index) const {
    return with_sign(load_shuffled(first + index * stride), sign);
  }

  const T* first;
  std::int64_t stride;
  T sign;
};

/// And to write. What lies `ahead` of each point is asked for.
template <class T>
struct ColumnTarget {
  TENSPAN_INLINE void put(std::int64_t index, FourierPoint<T> value) const {
    prefetch<CacheLevel::second>(first + index * stride, ahead);
    store_interleaved(first + index * stride, with_factors(value, factors));
  }

  T* first;
  std::int64_t stride;
  std::int64_t ahead;
  PartFactors<T> factors;
};

/// Puts `a - i b` and `a + i b`.
template <class Out, class T>
TENSPAN_INLINE void put_turned(const Out& out, std::int64_t low, std::int64_t high, FourierPoint<T> a,
                               FourierPoint<T> b) {
  out.put(low, {a.reals + b.imaginaries, a.imaginaries - b.reals});
  out.put(high, {a.reals - b.imaginaries, a.imaginaries + b.reals});
}

template <class T>
struct SumAndDifference {
  FourierPoint<T> sum;
  FourierPoint<T> difference;
};

template <class In, class T = typename In::Real>
TENSPAN_INLINE SumAndDifference<T> both_of(const In& in, std::int64_t low, std::int64_t high) {
  const FourierPoint<T> first = in.get(low);
  const FourierPoint<T> second = in.get(high);
  return {first + second, first - second};
}

template <class T>
TENSPAN_INLINE FourierPoint<T> plus_scaled(FourierPoint<T> base, FourierPoint<T> value, Batch<T> factor) {
  return {multiply_add(value.reals, factor, base.reals), multiply_add(value.imaginaries, factor, base.imaginaries)};
}

template <class In, class Out>
TENSPAN_INLINE void run_radix_4(const In& in, const Out& out) {
  const auto even = both_of(in, 0, 2);
  const auto odd = both_of(in, 1, 3);
  out.put(0, even.sum + odd.sum);
  out.put(2, even.sum - odd.sum);
  put_turned(out, 1, 3, even.difference, odd.difference);
}

template <class In, class Out, class T = typename In::Real>
TENSPAN_INLINE void run_radix_8(const In& in, const Out& out) {
  const Batch<T> root_half(static_cast<T>(0.70710678118654752440));
  const auto first = both_of(in, 1, 5);
  const auto third = both_of(in, 3, 7);
  const FourierPoint<T> odd_sum = first.sum + third.sum;
  const FourierPoint<T> odd_difference = first.sum - third.sum;
  const FourierPoint<T> along = first.difference - third.difference;
  const FourierPoint<T> across = first.difference + third.difference;
  const auto zeroth = both_of(in, 0, 4);
  const auto second = both_of(in, 2, 6);
  const FourierPoint<T> even_sum = zeroth.sum + second.sum;
  put_turned(out, 2, 6, zeroth.sum - second.sum, odd_difference);
  out.put(0, even_sum + odd_sum);
  out.put(4, even_sum - odd_sum);
  put_turned(out, 1, 7, plus_scaled(zeroth.difference, along, root_half),
             plus_scaled(second.difference, across, root_half));
  put_turned(out, 5, 3, plus_scaled(zeroth.difference, along, -root_half),
             plus_scaled(second.difference, across, -root_half));
}

/// Points in registers.
template <class T>
struct HeldPoints {
  using Real = T;

  [[nodiscard]] TENSPAN_INLINE FourierPoint<T> get(std::int64_t index) const { return points[index]; }

  FourierPoint<T> points[8];
};

/// Every other result of a butterfly, from `first` on.
template <class Out, class T>
struct EveryOther {
  TENSPAN_INLINE void put(std::int64_t index, FourierPoint<T> value) const { out.put(first + 2 * index, value); }

  const Out& out;
  std::int64_t first;
};

/// A step of radix 2, and then two butterflies of radix 8.
template <class In, class Out, class T = typename In::Real>
TENSPAN_INLINE void run_radix_16(const In& in, const Out& out) {
  constexpr double cosines[] = {1, 0.92387953251128675613, 0.70710678118654752440, 0.38268343236508977173, 0};
  HeldPoints<T> sums;
  HeldPoints<T> differences;
  TENSPAN_UNROLL(8)
  for (int index = 0; index < 8; ++index) {
    const auto [sum, difference] = both_of(in, index, index + 8);
    const FourierPoint<T> root{Batch<T>(static_cast<T>(index < 4 ? cosines[index] : -cosines[8 - index])),
                               Batch<T>(static_cast<T>(-cosines[index < 4 ? 4 - index : index - 4]))};
    sums.points[index] = sum;
    differences.points[index] = index == 0 ? difference : product_of(difference, root);
  }
  run_radix_8(sums, EveryOther<Out, T>{out, 0});
  run_radix_8(differences, EveryOther<Out, T>{out, 1});
}

template <int Radix, class In, class Out>
TENSPAN_INLINE void run_power_of_two(const In& in, const Out& out) {
  if constexpr (Radix == 2) {
    const auto both = both_of(in, 0, 1);
    out.put(0, both.sum);
    out.put(1, both.difference);
  } else if constexpr (Radix == 4) {
    run_radix_4(in, out);
  } else if constexpr (Radix == 8) {
    run_radix_8(in, out);
  } else {
    run_radix_16(in, out);
  }
}

/// Points that are equally far from both ends share their cosines and sines. A `Radix` of 0 is any.
template <int Radix, class Points, class T>
TENSPAN_INLINE void run_odd_radix(const Points& points, std::int64_t given_radix, const T* roots) {
  const std::int64_t radix = Radix > 0 ? Radix : given_radix;
  SumAndDifference<T> pairs[static_cast<std::size_t>((Radix > 0 ? Radix : largest_radix) / 2)];
  const FourierPoint<T> first = points.get(0);
  FourierPoint<T> total = first;
  TENSPAN_UNROLL(3)
  for (std::int64_t pair = 0; pair < radix / 2; ++pair) {
    pairs[pair] = both_of(points, pair + 1, radix - 1 - pair);
    total = total + pairs[pair].sum;
  }
  points.put(0, total);
  TENSPAN_UNROLL(3)
  for (std::int64_t frequency = 1; frequency <= radix / 2; ++frequency) {
    FourierPoint<T> cosines = plus_scaled(first, pairs[0].sum, Batch<T>(roots[2 * frequency]));
    FourierPoint<T> sines = times_real(pairs[0].difference, Batch<T>(roots[2 * frequency + 1]));
    std::int64_t power = frequency;
    TENSPAN_UNROLL(2)
    for (std::int64_t pair = 1; pair < radix / 2; ++pair) {
      power += power + frequency < radix ? frequency : frequency - radix;
      cosines = plus_scaled(cosines, pairs[pair].sum, Batch<T>(roots[2 * power]));
      sines = plus_scaled(sines, pairs[pair].difference, Batch<T>(roots[2 * power + 1]));
    }
    put_turned(points, radix - frequency, frequency, cosines, sines);
  }
}

template <int Radix, class Points, class T>
TENSPAN_INLINE void run_butterfly(const Points points, const FourierPass<T>& pass) {
  if constexpr (Radix > 0 && Radix % 2 == 0) {
    run_power_of_two<Radix>(points, points);
  } else {
    run_odd_radix<Radix>(points, pass.radix, pass.roots);
  }
}

}  // namespace tenspan::detail::TENSPAN_TARGET
