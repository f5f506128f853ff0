namespace tenspan::detail::TENSPAN_TARGET {

template <class T>
std::int64_t list_score_band(const T* scores, std::int64_t count, T least, T past, ScoredBox<T>* found) {
  using V = Batch < T, register_lanes<T><16 ? 2 : 1>;
  std::int64_t listed = 0;
  for (std::int64_t first = 0; first < count; first += V::size) {
    if (first + V::size <= count) {
      const V some = load<V>(scores + first);
      if (!any_lane(some >= V(least) && !(some >= V(past)))) continue;
    }
    for (std::int64_t index = first; index < smaller(first + V::size, count); ++index) {
      const T score = scores[index];
      found[listed] = {score, index};
      listed += int{score >= least} & int{!(score >= past)};
    }
  }
  return listed;
}

template <class T>
bool overlaps_any_kept(const BoxSides<T>& box, const BoxBlock<T>* blocks, std::int64_t count, T threshold) {
  using V = Batch<T, widest_lanes<T> / register_lanes<T>>;
  for (const BoxBlock<T>* block = blocks; count > 0; ++block, count -= V::size) {
    const V width = smaller(V(box.right), load<V>(block->right)) - larger(V(box.left), load<V>(block->left));
    const V height = smaller(V(box.bottom), load<V>(block->bottom)) - larger(V(box.top), load<V>(block->top));
    const V shared = larger(V(0), width) * larger(V(0), height);
    if (any_lane(shared / (V(box.area) + load<V>(block->area) - shared) > V(threshold))) return true;
  }
  return false;
}

template <class T>
constexpr SuppressionLoops<T> fill(Target /*target*/, SuppressionLoops<T> /*entry*/) {
  return {&list_score_band<T>, &overlaps_any_kept<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
