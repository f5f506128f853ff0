namespace tenspan::detail::TENSPAN_TARGET {

template <class Cell, class T>
void update_units(const T* of_input, const T* of_hidden, T* hidden, T* memory, std::int64_t units, bool rectifies) {
  using V = Batch<T>;
  const auto cell = make_cell<Cell>(rectifies);
  for (std::int64_t unit = 0; unit < units; unit += V::size) {
    V new_hidden = load<V>(hidden + unit);
    V new_memory = load<V>(memory + unit);
    cell(Gates<V>{of_input + unit, of_hidden + unit, units}, new_hidden, new_memory);
    store(hidden + unit, new_hidden);
    store(memory + unit, new_memory);
  }
}

template <CellKind Kind, class T>
constexpr CellLoop<Kind, T> fill(Target /*target*/, CellLoop<Kind, T> /*entry*/) {
  return {&update_units<cell_t<Kind>, T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
