namespace tenspan::detail::TENSPAN_TARGET {

template <class T>
T conjugated_dot(const T* a, const T* b, std::int64_t count) {
  using Run = RowRun<T>;
  using V = typename Run::V;
  V sums[4] = {V(0), V(0), V(0), V(0)};
  std::int64_t place = 0;
  for (; place + 4 * Run::size <= count; place += 4 * Run::size) {
    TENSPAN_UNROLL(4)
    for (int run = 0; run < 4; ++run) {
      const std::int64_t first = place + run * Run::size;
      sums[run] = Run::add(sums[run], Run::factors(Run::conjugate(Run::read(a + first))), Run::read(b + first));
    }
  }
  T totals[4];
  Run::totals(totals, sums);
  for (; place < count; ++place) totals[place % 4] += product_of(conjugate_of(a[place]), b[place]);
  return (totals[0] + totals[1]) + (totals[2] + totals[3]);
}

template <class T>
real_t<T> blend_and_measure(T* y, T keep, T weight, const T* x, std::int64_t count) {
  using Run = RowRun<T>;
  using V = typename Run::V;
  const auto kept = Run::factor(keep);
  const auto added = Run::factor(weight);
  V squares[4] = {V(0), V(0), V(0), V(0)};
  std::int64_t place = 0;
  for (; place + 4 * Run::size <= count; place += 4 * Run::size) {
    TENSPAN_UNROLL(4)
    for (int run = 0; run < 4; ++run) {
      const std::int64_t first = place + run * Run::size;
      const V blended = Run::add(Run::times(kept, Run::read(y + first)), added, Run::read(x + first));
      Run::write(y + first, blended);
      squares[run] = multiply_add(blended, blended, squares[run]);
    }
  }
  real_t<T> total = fold_lanes((squares[0] + squares[1]) + (squares[2] + squares[3]), Add{});
  for (; place < count; ++place) {
    y[place] = product_of(keep, y[place]) + product_of(weight, x[place]);
    total += squared_size(y[place]);
  }
  return total;
}

/// Loads are what limits it, so the columns are read two at a time.
template <class T, int... Lane>
TENSPAN_INLINE auto elements_at(const T* x, const std::int32_t* columns,
                                std::integer_sequence<int, Lane...> /*lanes*/) {
  std::uint64_t pairs[(sizeof...(Lane) + 1) / 2]{};
  std::memcpy(pairs, columns, sizeof...(Lane) * sizeof(std::int32_t));
  constexpr int first_half = std::endian::native == std::endian::little ? 0 : 1;
  return batch_of<typename RowRun<T>::V>(
      x[static_cast<std::uint32_t>(pairs[Lane / 2] >> (Lane % 2 == first_half ? 0 : 32))]...);
}

/// Each lane sums a row of its own, so no row ends in a branch or in a sum across lanes.
template <class T>
void multiply_slices(const RowSlices<T>& given, std::int64_t first, std::int64_t end, const T* x, T* y) {
  using Run = RowRun<T>;
  using V = typename Run::V;
  constexpr int height = slice_height<T>;
  constexpr int runs = height / Run::size;
  const RowSlices<T> a = given;
  for (std::int64_t slice = first; slice < end; ++slice) {
    V sums[runs];
    TENSPAN_UNROLL(16)
    for (int run = 0; run < runs; ++run) sums[run] = V(0);
    for (std::int64_t entry = a.offsets[slice], last = a.offsets[slice + 1]; entry < last; entry += height) {
      TENSPAN_UNROLL(16)
      for (int run = 0; run < runs; ++run) {
        const std::int64_t place = entry + run * Run::size;
        const V elements = elements_at(x, a.columns + place, std::make_integer_sequence<int, Run::size>{});
        sums[run] = multiply_add(Run::read(a.values + place), elements, sums[run]);
      }
    }
    T totals[height];
    TENSPAN_UNROLL(16)
    for (int run = 0; run < runs; ++run) Run::write(totals + run * Run::size, sums[run]);
    TENSPAN_UNROLL(16)
    for (int lane = 0; lane < height; ++lane) y[a.rows[slice * height + lane]] = totals[lane];
  }
}

template <class T>
constexpr KrylovLoops<T> fill(Target /*target*/, KrylovLoops<T> /*entry*/) {
  KrylovLoops<T> loops{&conjugated_dot<T>, &blend_and_measure<T>, nullptr};
  if constexpr (!Complex<T>) loops.multiply = &multiply_slices<T>;
  return loops;
}

}  // namespace tenspan::detail::TENSPAN_TARGET
