namespace tenspan::detail::TENSPAN_TARGET {

/// Keys's cubic with a = -0.75, for the taps from the one before the sample below.
template <class V>
TENSPAN_INLINE V cubic_tap_weight(int tap, V past) {
  const V distance = tap < 2 ? past : V(1) - past;
  if (tap == 0 || tap == 3) return V(-0.75) * distance * (V(1) - distance) * (V(1) - distance);
  return multiply_add(multiply_subtract(V(1.25), distance, V(2.25)) * distance, distance, V(1));
}

/// Where a whole number falls in the axis and its mirror images, which share their end samples if corners are aligned.
template <class V>
TENSPAN_INLINE V mirrored_index(V index, lane_t<V> last, bool align_corners) {
  const lane_t<V> reach = 2 * last + (align_corners ? 0 : 1);
  const V period(larger(reach + (align_corners ? 0 : 1), lane_t<V>(1)));
  const V within = index - whole_below(index / period) * period;
  return smaller(within, V(reach) - within);
}

/// The taps along one axis. A coordinate that is not a number counts as far before its start.
template <class T>
void find_taps_along(const GridJob<T>& job, int axis, GridTaps<T> taps) {
  using V = Batch<T>;
  const nn::GridOptions options = job.options;
  const auto [extent, stride] = job.axes[axis];
  const auto last = static_cast<T>(extent - 1);
  const V start(options.in_pixels ? T(0) : T(1));
  const V scale(options.in_pixels ? T(1) : (options.align_corners ? last : last + 1) / 2);
  const V shift(options.in_pixels || options.align_corners ? T(0) : T(-0.5));
  const V far(T(0x1p40));
  const std::int64_t padded = round_up(job.count, V::size);
  for (std::int64_t point = 0; point < job.count; ++point) taps.weights[point] = job.points[point * job.rank + axis];
  for (std::int64_t point = job.count; point < padded; ++point) taps.weights[point] = 0;
  for (std::int64_t point = 0; point < padded; point += V::size) {
    V position = (load<V>(taps.weights + point) + start) * scale + shift;
    position = smaller(choose(position > -far, position, -far), far);
    const V below = taps.count == 1 ? nearest_whole(position) : whole_below(position);
    const V past = position - below;
    for (int tap = 0; tap < taps.count; ++tap) {
      V index = below + V(static_cast<T>(taps.count == 4 ? tap - 1 : tap));
      V weight = taps.count == 4 ? cubic_tap_weight(tap, past) : taps.count == 1 ? V(1) : tap == 1 ? past : V(1) - past;
      if (options.outside == nn::Outside::reflection) index = mirrored_index(index, last, options.align_corners);
      const V inside = smaller(larger(index, V(0)), V(last));
      if (options.outside == nn::Outside::zeros) weight = choose(inside == index, weight, V(0));
      store(taps.weights + tap * taps.pitch + point, weight);
      const Lanes indices(inside);
      std::int64_t* const offsets = taps.offsets + tap * taps.pitch + point;
      TENSPAN_UNROLL(8)
      for (int lane = 0; lane < V::size; ++lane)
        offsets[lane] = smaller(static_cast<std::int64_t>(indices.values[lane]), extent - 1) * stride * int{sizeof(T)};
    }
  }
}

/// Makes a tap of each pair of one in `all` and one along the next axis. The first are written over last.
template <class T>
void combine_taps(GridTaps<T>& all, GridTaps<T> along, std::int64_t count) {
  using V = Batch<T>;
  using Offsets = Batch<std::int64_t>;
  const std::int64_t padded = round_up(count, V::size);
  for (int tap = along.count * all.count - 1; tap >= 0; --tap) {
    const std::int64_t to = tap * all.pitch;
    const std::int64_t old = tap % all.count * all.pitch;
    const std::int64_t next = tap / all.count * all.pitch;
    T* const weights = all.weights;
    std::int64_t* const offsets = all.offsets;
    for (std::int64_t at = 0; at < padded; at += V::size)
      store(weights + to + at, load<V>(weights + old + at) * load<V>(along.weights + next + at));
    for (std::int64_t at = 0; at < padded; at += Offsets::size)
      store(offsets + to + at, load<Offsets>(offsets + old + at) + load<Offsets>(along.offsets + next + at));
  }
  all.count *= along.count;
}

/// A tap of no weight does not count, so that what lies outside stays zero beside an infinity.
template <class T>
void weigh_by_point(const GridJob<T>& job, GridTaps<T> taps) {
  using V = Batch<T>;
  const std::int64_t count = job.count;
  for (std::int64_t channel = 0; channel < job.channels.extent; ++channel) {
    const T* const plane = job.image + channel * job.channels.stride;
    T* const result = job.result + channel * job.result_stride;
    for (std::int64_t point = 0; point < count; point += V::size) {
      V sum(0);
      for (std::int64_t at = point; at < taps.count * taps.pitch; at += taps.pitch) {
        const V weight = load<V>(taps.weights + at);
        sum = multiply_add(choose(weight == V(0), V(0), load_at<V>(plane, taps.offsets + at)), weight, sum);
      }
      if (point + V::size <= count) {
        store(result + point, sum);
      } else {
        FirstLanes<T>(count - point).write(result + point, sum);
      }
    }
  }
}

template <class V, class T>
TENSPAN_INLINE std::int64_t weigh_channels(const GridJob<T>& job, const GridTaps<T>& taps, std::int64_t point,
                                           std::int64_t channel) {
  for (; channel + lanes_of<V> <= job.channels.extent; channel += lanes_of<V>) {
    const auto* const start = reinterpret_cast<const std::byte*>(job.image + channel);
    V sum(0);
    for (std::int64_t at = point; at < taps.count * taps.pitch; at += taps.pitch) {
      if (taps.weights[at] == 0) continue;
      sum = multiply_add(load<V>(reinterpret_cast<const T*>(start + taps.offsets[at])), V(taps.weights[at]), sum);
    }
    store(job.result + point * job.result_stride + channel, sum);
  }
  return channel;
}

template <class T>
void weigh_by_channel(GridJob<T> job, GridTaps<T> taps) {
  for (std::int64_t point = 0; point < job.count; ++point) {
    const std::int64_t done = weigh_channels<Batch<T, 4>>(job, taps, point, 0);
    weigh_channels<T>(job, taps, point, weigh_channels<Batch<T>>(job, taps, point, done));
  }
}

template <class T>
void sample_grid_tile(const GridJob<T>& job, GridTaps<T> all, GridTaps<T> along) {
  all.count = along.count;
  find_taps_along(job, 0, all);
  for (int axis = 1; axis < job.rank; ++axis) {
    find_taps_along(job, axis, along);
    combine_taps(all, along, job.count);
  }
  job.channels.stride == 1 ? weigh_by_channel(job, all) : weigh_by_point(job, all);
}

template <class T>
constexpr GridLoop<T> fill(Target /*target*/, GridLoop<T> /*entry*/) {
  return {&sample_grid_tile<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
