// The passes of butterflies that make a transform.

namespace tenspan::detail::TENSPAN_TARGET {

template <int Radix, class T>
[[gnu::noinline]] void run_pass(T* points, std::int64_t blocks, const FourierPass<T> pass) {
  const std::int64_t radix = Radix > 0 ? Radix : pass.radix;
  const std::int64_t stride = pass.span * point_size<T>;
  for (; blocks > 0; --blocks, points += radix * stride) {
    run_butterfly<Radix>(ButterflyPoints<T>{points, stride}, ButterflyPoints<T>{points, stride}, pass);
    const T* twiddles = pass.twiddles + 2 * (radix - 1);
    for (T* first = points + point_size<T>; first != points + stride; first += point_size<T>, twiddles += 2 * (radix - 1))
      run_butterfly<Radix>(ButterflyPoints<T>{first, stride}, ButterflyPoints<T, true>{first, stride, twiddles}, pass);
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

/// The first pass, straight from columns.
template <int Radix, class T>
void run_first_pass(const FourierGroups<T> groups, const FourierPass<T> pass, const FourierLines<const T> lines, T sign) {
  const std::int64_t ahead = lead_of(lines);
  for (std::int64_t index = 0; index < pass.span; ++index) {
    ButterflyColumns<const T> in{lines.data + index * lines.step, pass.span * lines.step, ahead, {1, sign}};
    ButterflyPoints<T, true> out{groups.data + index * point_size<T>, pass.span * point_size<T>, pass.twiddles + 2 * (Radix - 1) * index};
    for (std::int64_t group = 0; group < groups.count; ++group, in.first += point_size<T>, out.first += groups.pitch * point_size<T>)
      run_butterfly<Radix>(in, out, pass);
  }
}

/// The last pass, straight to columns.
template <int Radix, class T>
void run_last_pass(const FourierLines<T> lines, const FourierGroups<T> groups, const FourierPasses<T> passes, PartFactors<T> factors) {
  const std::int64_t ahead = lead_of(lines);
  const std::int64_t count = passes.length / Radix;
  for (std::int64_t index = 0; index < count; ++index) {
    ButterflyPoints<T> in{groups.data + passes.places[index] * point_size<T>, point_size<T>};
    ButterflyColumns<T> out{lines.data + index * lines.step, count * lines.step, ahead, factors};
    for (std::int64_t group = 0; group < groups.count; ++group, in.first += groups.pitch * point_size<T>, out.first += point_size<T>)
      run_butterfly<Radix>(in, out, passes.end[-1]);
  }
}

/// Whether a pass can read or write the lines itself.
template <class T>
TENSPAN_INLINE bool are_whole_columns(const FourierLines<T>& lines) {
  return lines.imaginary == 1 && lines.spacing == 2 && lines.count % register_lanes<std::remove_const_t<T>> == 0;
}

template <class T>
void transform_points(const FourierGroups<T>& groups, const FourierPasses<T>& passes, const FourierEnds<T>& ends) {
  const auto& [source, sign, target, factors] = ends;
  const FourierPass<T>* begin = passes.begin;
  const FourierPass<T>* end = passes.end;
  std::int64_t blocks = 1;
  if (source != nullptr && end - begin > 1 && begin->radix % 4 == 0 && are_whole_columns(*source)) {
    blocks = begin->radix;
    (blocks == 4 ? run_first_pass<4, T> : run_first_pass<8, T>)(groups, *begin++, *source, sign);
  } else if (source != nullptr) {
    gather_points(groups, *source, passes.length, sign);
  }
  if (target != nullptr && begin != end && end[-1].radix == 8 && are_whole_columns(*target)) --end;
  const std::int64_t together = groups.pitch == passes.length ? groups.count : 1;
  for (std::int64_t group = 0; group < groups.count; group += together)
    run_passes(groups.data + group * groups.pitch * point_size<T>, together * blocks, begin, end);
  if (end != passes.end) return run_last_pass<8>(*target, groups, passes, factors);
  if (target != nullptr) scatter_points(*target, groups, passes.places, passes.length, factors);
}

}  // namespace tenspan::detail::TENSPAN_TARGET
