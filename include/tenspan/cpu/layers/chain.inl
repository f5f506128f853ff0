namespace tenspan::detail::TENSPAN_TARGET {

template <class Function>
struct WithOperandFirst {
  template <class V>
  TENSPAN_INLINE V operator()(V x, V operand) const {
    return Function{}(operand, x);
  }
};

template <class Function>
struct WithNoOperand {
  template <class V>
  TENSPAN_INLINE V operator()(V x, V /*operand*/) const {
    return Function{}(x);
  }
};

/// The count is of whole registers, and `from` may be `to`.
template <class T, class Function>
void apply_link(const Link<T>& link, const T* from, T* to, std::int64_t count) {
  using V = Batch<T>;
  const V scalar(link.scalar);
  const T* const operands = link.operands;
  for (std::int64_t at = 0; at < count; at += V::size)
    store(to + at, Function{}(load<V>(from + at), operands != nullptr ? load<V>(operands + at) : scalar));
}

template <class T>
void follow_link(const Link<T>& link, const T* from, T* to, std::int64_t count) {
  static constexpr void (*loops[])(const Link<T>&, const T*, T*, std::int64_t) = {
      &apply_link<T, Add>,
      &apply_link<T, Subtract>,
      &apply_link<T, WithOperandFirst<Subtract>>,
      &apply_link<T, Multiply>,
      &apply_link<T, Divide>,
      &apply_link<T, WithOperandFirst<Divide>>,
      &apply_link<T, Maximum>,
      &apply_link<T, Minimum>,
      &apply_link<T, WithNoOperand<Negative>>,
      &apply_link<T, WithNoOperand<Square>>,
      &apply_link<T, WithNoOperand<Sqrt>>,
      &apply_link<T, WithNoOperand<Exp>>,
      &apply_link<T, WithNoOperand<Log>>};
  loops[static_cast<int>(link.kind)](link, from, to, count);
}

/// Fills a register with fewer elements than it has lanes. Repeating one keeps the other lanes as ordinary as these.
template <class T>
TENSPAN_INLINE void fill_lanes(T* lanes, const T* source, std::int64_t count) {
  store(lanes, Batch<T>(source[0]));
  for (std::int64_t lane = 1; lane < count; ++lane) lanes[lane] = source[lane];
}

template <class T>
void follow_links(std::span<const Link<T>> links, const T* input, T* output, std::int64_t begin, std::int64_t end) {
  constexpr std::int64_t lanes = register_lanes<T>;
  const std::int64_t rest = (end - begin) % lanes;
  const std::int64_t middle = end - rest;
  const T* from = input + begin;
  for (std::size_t index = 0; index < links.size() && middle > begin; ++index, from = output + begin) {
    Link<T> link = links[index];
    if (link.operands != nullptr) link.operands += begin;
    follow_link(link, from, output + begin, middle - begin);
  }
  if (rest == 0) return;
  T values[lanes];
  T operands[lanes];
  fill_lanes(values, input + middle, rest);
  for (Link<T> link : links) {
    if (link.operands != nullptr) fill_lanes(operands, std::exchange(link.operands, operands) + middle, rest);
    follow_link(link, values, values, lanes);
  }
  FirstLanes<T>(rest).write(output + middle, load<Batch<T>>(values));
}

template <class T>
constexpr ChainLoop<T> fill(Target /*target*/, ChainLoop<T> /*entry*/) {
  return {&follow_links<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
