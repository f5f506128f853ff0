namespace tenspan::detail::TENSPAN_TARGET {

/// Where the even elements lie in two registers, of which the second starts with the first's last element.
template <int Lanes>
constexpr int even_of_overlapping(int lane) {
  return 2 * lane + (2 * lane < Lanes ? 0 : 1);
}

/// There is a register's worth at least. Nothing is read past the last element that is wanted.
template <class T>
TENSPAN_INLINE void copy_every_other(T* target, const T* source, std::int64_t count) {
  using V = Batch<T>;
  for (std::int64_t next = 0; next < count; next += V::size) {
    const std::int64_t at = std::min(next, count - V::size);
    const Register<T> halves[] = {load<V>(source + 2 * at).parts[0], load<V>(source + 2 * at + V::size - 1).parts[0]};
    V values;
    values.parts[0] = picked<&even_of_overlapping<V::size>, 0>(halves, lane_sequence<T>{});
    store(target + at, values);
  }
}

template <class T>
void copy_short_rows(Strided<T> target, Strided<const T> source, std::int64_t rows, std::int64_t columns) {
  using V = Batch<T>;
  const std::int64_t last = columns - V::size;
  if (target.column_stride == 1 && source.column_stride == 1 && last >= 0) {
    for (std::int64_t row = 0; row < rows; ++row) {
      T* const to = target.at(row, 0);
      const T* const from = source.at(row, 0);
      for (std::int64_t at = 0; at < columns; at += V::size)
        store(to + std::min(at, last), load<V>(from + std::min(at, last)));
    }
  } else if (target.column_stride == 1 && source.column_stride == 2 && last >= 0) {
    for (std::int64_t row = 0; row < rows; ++row) copy_every_other(target.at(row, 0), source.at(row, 0), columns);
  } else if (rows > 0 && columns > 0) {
    copy_matrix(target, source, rows, columns);
  }
}

template <class T>
constexpr PlaneLoops<T> fill(Target /*target*/, PlaneLoops<T> /*entry*/) {
  return {register_lanes<T>, register_lanes<T> * register_count / 8, &copy_short_rows<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
