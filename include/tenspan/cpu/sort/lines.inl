namespace tenspan::detail::TENSPAN_TARGET {

/// Keys put -0 before 0, but the two are equal, so a stable sort keeps them as they came.
template <class T, class Key>
void restore_order_of_zeros(Key* sorted, Strided<const T> from, std::int64_t length) {
  const Key negative_zero = to_key(T(-0.0F));
  Key* zero = std::lower_bound(sorted, sorted + length, negative_zero);
  if (zero == sorted + length || *zero != negative_zero) return;
  for (std::int64_t index = 0; index < length; ++index) {
    if (*from.at(0, index) == 0) *zero++ = to_key(*from.at(0, index));
  }
}

/// `keys` has room for twice the length.
template <class T, class Key>
void sort_line(Strided<T> to, Strided<const T> from, std::int64_t length, Key* keys) {
  for (std::int64_t index = 0; index < length; ++index) keys[index] = to_key(value_of(from.at(0, index)));
  Key* const sorted = sort_keys(keys, keys + length, length);
  if constexpr (RealFloat<T>) restore_order_of_zeros(sorted, from, length);
  for (std::int64_t index = 0; index < length; ++index) *to.at(0, index) = from_key<T>(sorted[index]);
}

template <class T>
void sort_lines(const char* op, std::int64_t axis, const TensorSpan<T>& target, const TensorSpan<const T>& source) {
  using Bundle = LineTile<T>;
  if (source.empty()) return;
  const std::int64_t length = source.shape()[axis];
  const LineSet set(axis, {&source.layout(), &target.layout()},
                    length <= Bundle::longest ? Bundle::width_for(length) : 1, Bundle::fewest_lines);
  const Scratch<sort_key_t<T>> scratch(op, checked_multiply(op, length + 1, std::max<std::int64_t>(set.width(), 2)),
                                       set.members());
  set.run([&, length](const std::int64_t* offsets, std::int64_t lines, std::int64_t member) {
    const Strided<const T> from{source.data() + offsets[0], set.step(0), source.strides()[axis]};
    const Strided<T> to{target.data() + offsets[1], set.step(1), target.strides()[axis]};
    if (lines >= Bundle::fewest_lines && Bundle::try_sort(to, from, lines, length, scratch.data(member))) return;
    for (std::int64_t line = 0; line < lines; ++line)
      sort_line(to.from(line, 0), from.from(line, 0), length, scratch.data(member));
  });
}

template <class T>
constexpr SortLoop<T> fill(Target /*target*/, SortLoop<T> /*entry*/) {
  return {&sort_lines<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
