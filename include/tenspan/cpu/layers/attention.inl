namespace tenspan::detail::TENSPAN_TARGET {

template <class T>
struct ScoreLoops {
  using V = Batch<T>;

  [[gnu::flatten]] static void multiply_keys(const KeyProducts<T>& given) {
    constexpr int step = KeyProducts<T>::step;
    const KeyProducts<T> work = given;
    for (std::int64_t key = 0; key < work.key_count; key += step) {
      for (std::int64_t next = key; next < key + step; ++next)
        prefetch_run<CacheLevel::second>(work.values.data, next * work.values.row_stride, work.value_width);
      const DotOperand<T> keys{work.keys.at(key, 0), work.keys.row_stride, work.key_count - key};
      for (std::int64_t query = 0; query < work.query_count; ++query) {
        const DotProducts<T, step, 1> products(keys, {work.queries.at(query, 0), 0, 1}, work.width);
        T* const scores = work.scores.data + query * work.scores.row_stride + key;
        TENSPAN_UNROLL(8)
        for (int index = 0; index < step; ++index) scores[index] = products.at(index, 0);
      }
    }
  }

  /// It reads whole registers.
  static bool are_finite(const T* values, std::int64_t count) {
    typename V::Condition flawed = V(0) != V(0);
    for (std::int64_t at = 0; at < count; at += V::size) flawed = flawed || !IsFinite{}(load<V>(values + at));
    return !any_lane(flawed);
  }

  static void scale_only(T* line, std::int64_t count, T scale) {
    for (std::int64_t at = 0; at < count; at += V::size) store(line + at, load<V>(line + at) * V(scale));
  }

  template <class Function, class Element>
  static void scale_and_mask(T* line, std::int64_t count, T scale, Strided<const Element> mask) {
    const auto finish = [=]<class W>(W, std::int64_t at, const Element* entry) {
      store(line + at, Function{}(load<W>(line + at) * W(scale), load<W>(entry)));
    };
    if (mask.column_stride == 1)
      return for_each_vector<V>(count, [=](auto lanes, std::int64_t at) { finish(lanes, at, mask.data + at); });
    for (std::int64_t at = 0; at < count; ++at) finish(T{}, at, mask.at(0, at));
  }

  /// A line that is all minus infinity becomes zeros.
  static bool to_chances(T* line, std::int64_t count) {
    V largest(std::numeric_limits<T>::lowest());
    for (std::int64_t at = 0; at < count; at += V::size) largest = larger(load<V>(line + at), largest);
    const V top(fold_lanes(largest, Maximum{}));
    V sums(0);
    for (std::int64_t at = 0; at < count; at += V::size) {
      const V weight = exp_decaying(load<V>(line + at) - top);
      store(line + at, weight);
      sums += weight;
    }
    const T total = fold_lanes(sums, Add{});
    const V share(1 / larger(T(1), total));
    for (std::int64_t at = 0; at < count; at += V::size) store(line + at, load<V>(line + at) * share);
    return total != 0;
  }

  static void add_multiple(T* sums, std::int64_t count, T factor, Strided<const T> terms) {
    const auto add = [=]<class W>(W, std::int64_t at) {
      store(sums + at, multiply_add(W(factor), load<W>(terms.at(0, at)), load<W>(sums + at)));
    };
    terms.column_stride == 1 ? for_each_vector<V>(count, add) : for_each_vector<T>(count, add);
  }
};

template <class T>
constexpr AttentionLoops<T> fill(Target /*target*/, AttentionLoops<T> /*entry*/) {
  using Loops = ScoreLoops<T>;
  return {&Loops::multiply_keys,
          &Loops::are_finite,
          &Loops::scale_only,
          &Loops::template scale_and_mask<AddMaskTerm, T>,
          &Loops::template scale_and_mask<HideUnseen<T>, bool>,
          &Loops::to_chances,
          &Loops::add_multiple};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
