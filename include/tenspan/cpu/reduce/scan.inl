namespace tenspan::detail::TENSPAN_TARGET {

template <class Reducer, class Out, class T>
void scan_rows(Out* target, const T* source, const AroundAxis& around) {
  Partition(around.outer, 2 * around.length).run([=](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
    for (std::int64_t first = begin * around.length; first < end * around.length; first += around.length) {
      auto total = load<running_t<Out>>(source + first);
      store(target + first, total);
      for (std::int64_t index = first + 1; index < first + around.length; ++index) {
        total = Reducer::combine(total, load<running_t<Out>>(source + index));
        store(target + index, total);
      }
    }
  });
}

inline constexpr std::int64_t scan_strip_width = 1024;

template <class Reducer, class Out, class T>
void scan_columns(Out* target, const T* source, const AroundAxis& around) {
  using Total = running_t<Out>;
  for_each_strip(around, scan_strip_width, 1, [=](std::int64_t first, std::int64_t columns) {
    StackBuffer<scan_strip_width * sizeof(Total)> buffer;
    auto* const totals = reinterpret_cast<Total*>(buffer.bytes);
    for (std::int64_t row = 0; row < around.length; ++row) {
      const std::int64_t start = first + row * around.inner;
      for_each_vector<Vector<Total>>(columns, [&]<class V>(V, std::int64_t column) {
        const V value = load<V>(source + start + column);
        const V total = row == 0 ? value : Reducer::combine(load<V>(totals + column), value);
        store(totals + column, total);
        store(target + start + column, total);
      });
    }
  });
}

template <bool Multiplies, class T>
constexpr ScanLoops<Multiplies, T> fill(Target /*target*/, ScanLoops<Multiplies, T> /*entry*/) {
  using Reducer = std::conditional_t<Multiplies, Product<T>, Sum<T>>;
  return {&scan_rows<Reducer, sum_t<T>, T>, &scan_columns<Reducer, sum_t<T>, T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
