// The passes of butterflies that make a transform.

namespace tenspan::detail::TENSPAN_TARGET {

template <int Radix, class T>
[[gnu::noinline]] void run_pass(T* points, std::int64_t blocks, const FourierPass<T> pass) {
  const std::int64_t radix = Radix > 0 ? Radix : pass.radix;
  const std::int64_t stride = pass.span * point_size<T>;
  for (; blocks > 0; --blocks, points += radix * stride) {
    run_butterfly<Radix>(ButterflyPoints<T>{points, stride}, pass);
    const T* twiddles = pass.twiddles;
    for (T* first = points + point_size<T>; first != points + stride;
         first += point_size<T>, twiddles += 2 * (radix - 1))
      run_butterfly<Radix>(ButterflyPoints<T, true>{first, stride, twiddles}, pass);
  }
}

template <class T>
TENSPAN_INLINE void run_any_pass(T* points, std::int64_t blocks, const FourierPass<T>& pass) {
  switch (pass.radix) {
    case 2:
      return run_pass<2>(points, blocks, pass);
    case 3:
      return run_pass<3>(points, blocks, pass);
    case 4:
      return run_pass<4>(points, blocks, pass);
    case 5:
      return run_pass<5>(points, blocks, pass);
    case 7:
      return run_pass<7>(points, blocks, pass);
    case 8:
      return run_pass<8>(points, blocks, pass);
    default:
      return run_pass<0>(points, blocks, pass);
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

template <int Radix, class T>
TENSPAN_INLINE void run_last_butterfly(const FourierLines<T>& lines, const FourierGroups<T>& groups,
                                       const FourierPasses<T>& passes, PartFactors<T> factors, std::int64_t index,
                                       std::int64_t group) {
  const ButterflyPoints<T> in{groups.data + (group * groups.pitch + passes.places[index]) * point_size<T>,
                              point_size<T>};
  const ColumnTarget<T> out{lines.data + index * lines.step + group * point_size<T>, passes.length / Radix * lines.step,
                            column_lead / 2 * lines.step, factors};
  run_power_of_two<Radix>(in, out);
}

/// A last pass, straight to columns. A short line has one group, and would feel the cost of an inner loop.
template <int Radix, class T>
void run_last_pass(const FourierLines<T> lines, const FourierGroups<T> groups, const FourierPasses<T> passes,
                   PartFactors<T> factors) {
  const std::int64_t count = passes.length / Radix;
  if (groups.count == 1) {
    for (std::int64_t index = 0; index < count; ++index)
      run_last_butterfly<Radix>(lines, groups, passes, factors, index, 0);
    return;
  }
  for (std::int64_t index = 0; index < count; ++index) {
    for (std::int64_t group = 0; group < groups.count; ++group)
      run_last_butterfly<Radix>(lines, groups, passes, factors, index, group);
  }
}

template <class T>
void transform_into(const FourierLines<T>& lines, const FourierGroups<T>& groups, const FourierPasses<T>& passes,
                    PartFactors<T> factors) {
  const std::int64_t last_radix = passes.length > 1 ? passes.end[-1].radix : 1;
  const bool writes_itself =
      (last_radix == 4 || last_radix == 8) && lines.imaginary == 1 && column_groups(lines) == groups.count;
  transform_points<T>(groups, {passes.length, passes.begin, passes.end - (writes_itself ? 1 : 0), passes.places});
  if (!writes_itself) return scatter_points(lines, groups, passes.places, passes.length, factors);
  (last_radix == 4 ? run_last_pass<4, T> : run_last_pass<8, T>)(lines, groups, passes, factors);
}

}  // namespace tenspan::detail::TENSPAN_TARGET
