namespace tenspan::detail::TENSPAN_TARGET {

template <class T>
struct ScoreLoops {
  using V = Batch<T>;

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
  static void to_chances(T* line, std::int64_t count) {
    V largest(std::numeric_limits<T>::lowest());
    for (std::int64_t at = 0; at < count; at += V::size) largest = larger(load<V>(line + at), largest);
    const V top(fold_lanes(largest, Maximum{}));
    V sums(0);
    for (std::int64_t at = 0; at < count; at += V::size) {
      const V weight = exp_decaying(load<V>(line + at) - top);
      store(line + at, weight);
      sums += weight;
    }
    const V share(1 / larger(T(1), fold_lanes(sums, Add{})));
    for (std::int64_t at = 0; at < count; at += V::size) store(line + at, load<V>(line + at) * share);
  }
};

template <class T>
constexpr AttentionLoops<T> fill(Target /*target*/, AttentionLoops<T> /*entry*/) {
  using Loops = ScoreLoops<T>;
  return {&Loops::are_finite, &Loops::scale_only, &Loops::template scale_and_mask<AddMaskTerm, T>,
          &Loops::template scale_and_mask<HideUnseen<T>, bool>, &Loops::to_chances};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
