namespace tenspan::detail::TENSPAN_TARGET {

template <class T, int Taps>
struct SampleTaps {
  template <class V>
  TENSPAN_INLINE V weigh(const T* line) const {
    V sum = load<V>(line + offsets[0]);
    if constexpr (Taps > 1) sum *= V(weights[0]);
    TENSPAN_UNROLL(4)
    for (int tap = 1; tap < Taps; ++tap) sum = multiply_add(load<V>(line + offsets[tap]), V(weights[tap]), sum);
    return sum;
  }

  std::int64_t offsets[static_cast<std::size_t>(Taps)];
  T weights[static_cast<std::size_t>(Taps)];
};

template <int Taps, class T>
void resample_with(const char* op, const Resampling<T>& job) {
  const Sampling& sampling = job.sampling;
  const std::int64_t inner = job.inner;
  const std::int64_t places = sampling.output;
  const Workspace<SampleTaps<T, Taps>> table(op, places);
  SampleTaps<T, Taps>* const samples = table.data();
  for (std::int64_t place = 0; place < places; ++place) {
    const Sample<T> sample = sampling.template at<T>(place);
    for (int tap = 0; tap < Taps; ++tap) {
      samples[place].offsets[tap] = sampling.clamped(sample.first + tap) * inner;
      samples[place].weights[tap] = sample.weights[tap];
    }
  }
  Partition(job.outer * places, inner).run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
    for (std::int64_t line = begin / places; line * places < end; ++line) {
      const T* const from = job.input + line * sampling.input * inner;
      T* const to = job.output + line * places * inner;
      const std::int64_t last = std::min(places, end - line * places);
      std::int64_t place = std::max<std::int64_t>(begin - line * places, 0);
      for (; inner == 1 && place < last; ++place) to[place] = samples[place].template weigh<T>(from);
      for (; place < last; ++place) {
        for_each_vector<Batch<T>>(
            inner, [from, sample = samples[place], row = to + place * inner]<class V>(V, std::int64_t at) {
              store(row + at, sample.template weigh<V>(from + at));
            });
      }
    }
  });
}

template <class T>
void resample_axis(const char* op, const Resampling<T>& job) {
  const int taps = job.sampling.taps();
  (taps == 1 ? resample_with<1, T> : (taps == 2 ? resample_with<2, T> : resample_with<4, T>))(op, job);
}

template <class T>
constexpr ResampleLoop<T> fill(Target /*target*/, ResampleLoop<T> /*entry*/) {
  return {&resample_axis<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
