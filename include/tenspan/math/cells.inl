// One step of each recurrent cell, by PyTorch's rules and in its order of gates. A cell gets the products of the input
// and of the hidden state with their weights, biases included.

namespace tenspan::detail::TENSPAN_TARGET {

/// The two products for a few neighbouring units.
template <class V>
struct Gates {
  [[nodiscard]] TENSPAN_ANYWHERE V input(int gate) const { return load<V>(of_input + gate * stride); }
  [[nodiscard]] TENSPAN_ANYWHERE V hidden(int gate) const { return load<V>(of_hidden + gate * stride); }
  [[nodiscard]] TENSPAN_ANYWHERE V sum(int gate) const { return input(gate) + hidden(gate); }

  const lane_t<V>* of_input;
  const lane_t<V>* of_hidden;
  std::int64_t stride;
};

/// The sigmoid as a gate needs it: quicker, and accurate next to 1 but not relative to a tiny result.
template <class V>
TENSPAN_ANYWHERE V gate_of(V x) {
  return multiply_add(Tanh{}(x * V(0.5)), V(0.5), V(0.5));
}

struct LstmCell {
  static constexpr CellKind kind = CellKind::lstm;
  static constexpr int gates = 4;
  static constexpr bool has_memory = true;

  template <class V>
  TENSPAN_ANYWHERE void operator()(const Gates<V>& given, V& hidden, V& memory) const {
    memory = multiply_add(gate_of(given.sum(1)), memory, gate_of(given.sum(0)) * Tanh{}(given.sum(2)));
    hidden = gate_of(given.sum(3)) * Tanh{}(memory);
  }
};

struct GruCell {
  static constexpr CellKind kind = CellKind::gru;
  static constexpr int gates = 3;
  static constexpr bool has_memory = false;

  template <class V>
  TENSPAN_ANYWHERE void operator()(const Gates<V>& given, V& hidden, V& /*memory*/) const {
    const V proposed =
        Tanh{}(resets_first ? given.sum(2) : multiply_add(gate_of(given.sum(0)), given.hidden(2), given.input(2)));
    hidden = multiply_add(gate_of(given.sum(1)), hidden - proposed, proposed);
  }

  /// Whether the last gate's product was made with a state that the reset gate had already scaled.
  bool resets_first = false;
};

struct PlainCell {
  static constexpr CellKind kind = CellKind::plain;
  static constexpr int gates = 1;
  static constexpr bool has_memory = false;

  template <class V>
  TENSPAN_ANYWHERE void operator()(const Gates<V>& given, V& hidden, V& /*memory*/) const {
    hidden = rectifies ? larger(V(0), given.sum(0)) : Tanh{}(given.sum(0));
  }

  bool rectifies = false;
};

template <CellKind Kind>
using cell_t = type_at<static_cast<int>(Kind), TypeList<LstmCell, GruCell, PlainCell>>;

template <class Cell>
TENSPAN_INLINE Cell make_cell([[maybe_unused]] CellOptions options) {
  if constexpr (Cell::kind == CellKind::plain) {
    return {options.rectifies};
  } else if constexpr (Cell::kind == CellKind::gru) {
    return {options.resets_first};
  } else {
    return {};
  }
}

}  // namespace tenspan::detail::TENSPAN_TARGET
