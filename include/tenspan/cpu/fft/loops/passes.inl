// The butterflies, by decimation in frequency.

namespace tenspan::detail::TENSPAN_TARGET {

/// The points of one butterfly. All are read before any is written.
template <class T, bool Twiddled>
struct Butterfly {
  [[nodiscard]] TENSPAN_INLINE FourierPoint<T> get(std::int64_t index) const { return load_point(first + index * stride); }

  TENSPAN_INLINE void put(std::int64_t index, FourierPoint<T> value) const {
    if (Twiddled && index > 0) value = product_of(value, repeated_point(twiddles + 2 * (index - 1)));
    store_point(first + index * stride, value);
  }

  /// Puts `a - i b` and `a + i b`.
  TENSPAN_INLINE void put_turned(std::int64_t low, std::int64_t high, FourierPoint<T> a, FourierPoint<T> b) const {
    put(low, {a.reals + b.imaginaries, a.imaginaries - b.reals});
    put(high, {a.reals - b.imaginaries, a.imaginaries + b.reals});
  }

  T* first;
  std::int64_t stride;
  const T* twiddles;
};

template <class T>
struct SumAndDifference {
  FourierPoint<T> sum;
  FourierPoint<T> difference;
};

template <class T, bool Twiddled>
TENSPAN_INLINE SumAndDifference<T> both_of(const Butterfly<T, Twiddled>& points, std::int64_t low, std::int64_t high) {
  const FourierPoint<T> first = points.get(low);
  const FourierPoint<T> second = points.get(high);
  return {first + second, first - second};
}

template <class T>
TENSPAN_INLINE FourierPoint<T> plus_scaled(FourierPoint<T> base, FourierPoint<T> value, Batch<T> factor) {
  return {multiply_add(value.reals, factor, base.reals), multiply_add(value.imaginaries, factor, base.imaginaries)};
}

template <class T, bool Twiddled>
TENSPAN_INLINE void run_radix_4(const Butterfly<T, Twiddled>& points) {
  const auto even = both_of(points, 0, 2);
  const auto odd = both_of(points, 1, 3);
  points.put(0, even.sum + odd.sum);
  points.put(2, even.sum - odd.sum);
  points.put_turned(1, 3, even.difference, odd.difference);
}

template <class T, bool Twiddled>
TENSPAN_INLINE void run_radix_8(const Butterfly<T, Twiddled>& points) {
  const Batch<T> root_half(static_cast<T>(0.70710678118654752440));
  const auto first = both_of(points, 1, 5);
  const auto third = both_of(points, 3, 7);
  const FourierPoint<T> odd_sum = first.sum + third.sum;
  const FourierPoint<T> odd_difference = first.sum - third.sum;
  const FourierPoint<T> along = first.difference - third.difference;
  const FourierPoint<T> across = first.difference + third.difference;
  const auto zeroth = both_of(points, 0, 4);
  const auto second = both_of(points, 2, 6);
  const FourierPoint<T> even_sum = zeroth.sum + second.sum;
  points.put_turned(2, 6, zeroth.sum - second.sum, odd_difference);
  points.put(0, even_sum + odd_sum);
  points.put(4, even_sum - odd_sum);
  points.put_turned(1, 7, plus_scaled(zeroth.difference, along, root_half), plus_scaled(second.difference, across, root_half));
  points.put_turned(5, 3, plus_scaled(zeroth.difference, along, -root_half), plus_scaled(second.difference, across, -root_half));
}

/// Points that are equally far from both ends share their cosines and sines. A `Radix` of 0 is any.
template <int Radix, class T, bool Twiddled>
TENSPAN_INLINE void run_odd_radix(const Butterfly<T, Twiddled>& points, std::int64_t given_radix, const T* roots) {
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
    points.put_turned(radix - frequency, frequency, cosines, sines);
  }
}

template <int Radix, class T, bool Twiddled>
TENSPAN_INLINE void run_butterfly(const Butterfly<T, Twiddled>& points, std::int64_t radix, const T* roots) {
  if constexpr (Radix == 2) {
    const auto both = both_of(points, 0, 1);
    points.put(0, both.sum);
    points.put(1, both.difference);
  } else if constexpr (Radix == 4) {
    run_radix_4(points);
  } else if constexpr (Radix == 8) {
    run_radix_8(points);
  } else {
    run_odd_radix<Radix>(points, radix, roots);
  }
}

template <int Radix, class T>
[[gnu::noinline]] void run_pass(T* points, std::int64_t blocks, const FourierPass<T> pass) {
  const std::int64_t radix = Radix > 0 ? Radix : pass.radix;
  const std::int64_t stride = pass.span * point_size<T>;
  for (; blocks > 0; --blocks, points += radix * stride) {
    run_butterfly<Radix>(Butterfly<T, false>{points, stride, nullptr}, radix, pass.roots);
    const T* twiddles = pass.twiddles;
    for (T* first = points + point_size<T>; first != points + stride; first += point_size<T>, twiddles += 2 * (radix - 1))
      run_butterfly<Radix>(Butterfly<T, true>{first, stride, twiddles}, radix, pass.roots);
  }
}

template <class T>
TENSPAN_INLINE void run_any_pass(T* points, std::int64_t blocks, const FourierPass<T>& pass) {
  switch (pass.radix) {
    case 2: return run_pass<2>(points, blocks, pass);
    case 3: return run_pass<3>(points, blocks, pass);
    case 4: return run_pass<4>(points, blocks, pass);
    case 5: return run_pass<5>(points, blocks, pass);
    case 7: return run_pass<7>(points, blocks, pass);
    case 8: return run_pass<8>(points, blocks, pass);
    default: return run_pass<0>(points, blocks, pass);
  }
}

/// Blocks that fit the level 1 cache are finished before the next are begun.
template <class T>
void run_passes(T* points, std::int64_t blocks, const FourierPass<T>* pass, const FourierPass<T>* end) {
  constexpr std::int64_t cached = (24 << 10) / sizeof(T);
  for (; pass != end; blocks *= pass->radix, ++pass) {
    const std::int64_t size = pass->radix * pass->span * point_size<T>;
    if (blocks > 1 && blocks * size > cached && pass + 1 != end) {
      const std::int64_t together = std::max<std::int64_t>(cached / size, 1);
      for (std::int64_t first = 0; first < blocks; first += together)
        run_passes(points + first * size, std::min(together, blocks - first), pass, end);
      return;
    }
    run_any_pass(points, blocks, *pass);
  }
}

template <class T>
void transform_points(const FourierGroups<T>& groups, const FourierPasses<T>& passes) {
  if (groups.pitch == passes.length) return run_passes(groups.data, groups.count, passes.begin, passes.end);
  for (std::int64_t group = 0; group < groups.count; ++group)
    run_passes(groups.data + group * groups.pitch * point_size<T>, 1, passes.begin, passes.end);
}

}  // namespace tenspan::detail::TENSPAN_TARGET
