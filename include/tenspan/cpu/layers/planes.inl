namespace tenspan::detail::TENSPAN_TARGET {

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
  } else if (rows > 0 && columns > 0) {
    copy_matrix(target, source, rows, columns);
  }
}

template <class T>
constexpr PlaneLoops<T> fill(Target /*target*/, PlaneLoops<T> /*entry*/) {
  return {register_lanes<T>, register_lanes<T> * register_count / 8, &copy_short_rows<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
