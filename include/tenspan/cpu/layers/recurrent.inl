namespace tenspan::detail::TENSPAN_TARGET {

template <class Cell, class T>
void update_units(const T* of_input, const T* of_hidden, T* hidden, T* memory, std::int64_t units,
                  CellOptions options) {
  using V = Batch<T>;
  const auto cell = make_cell<Cell>(options);
  for (std::int64_t unit = 0; unit < units; unit += V::size) {
    V new_hidden = load<V>(hidden + unit);
    V new_memory = load<V>(memory + unit);
    cell(Gates<V>{of_input + unit, of_hidden + unit, units}, new_hidden, new_memory);
    store(hidden + unit, new_hidden);
    store(memory + unit, new_memory);
  }
}

template <class T>
void reset_units(const T* of_input, const T* of_hidden, const T* hidden, T* scaled, std::int64_t units) {
  using V = Batch<T>;
  for (std::int64_t unit = 0; unit < units; unit += V::size)
    store(scaled + unit, gate_of(load<V>(of_input + unit) + load<V>(of_hidden + unit)) * load<V>(hidden + unit));
}

template <CellKind Kind, class T>
constexpr CellLoop<Kind, T> fill(Target /*target*/, CellLoop<Kind, T> /*entry*/) {
  return {&update_units<cell_t<Kind>, T>, &reset_units<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
