#include <vector>

#include "layer_inputs.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

namespace {

/// The four inputs from `first` on are the weights, with an axis of directions before their own.
template <class Layer, class T>
Layer recurrent_layer(const Inputs<T>& in, std::int64_t first) {
  const Shape& shape = in.shape(first);
  const std::int64_t directions = shape.size() == 3 ? shape[0] : 0;
  if (directions < 1 || directions > 2)
    fail<ShapeError>("{}: the input weight has shape {}, not (1 or 2 directions, gates * units, width)", in.name(),
                     shape);
  const auto part = [&](std::int64_t input, std::int64_t direction) {
    if (!in.has(input)) return Array<const T>();
    if (in.shape(input).empty() || in.shape(input)[0] != directions)
      fail<ShapeError>("{}: input {} has shape {}, but there are {} directions", in.name(), input, in.shape(input),
                       directions);
    return in[input].slice(direction);
  };
  const auto weights = [&](std::int64_t direction) {
    return nn::RecurrentWeights<T, Here>{part(first, direction), part(first + 1, direction), part(first + 2, direction),
                                         part(first + 3, direction)};
  };
  const nn::RecurrentOptions options = recurrent_options(in);
  return directions == 1 ? Layer(weights(0), options) : Layer(weights(0), weights(1), options);
}

/// A layer refuses an input of another rank.
std::int64_t batch_of(const Arguments& in) {
  return in.shape(0).size() == 3 ? in.shape(0)[in.flag("batch_first") ? 0 : 1] : 0;
}

/// The caller's tensor for an output, if it has this shape and the call's type and place, and else a new one.
template <class T>
[[gnu::noinline]] Array<T> room_for(const Inputs<T>& in, std::size_t output, const Shape& shape) {
  OfferedOutput offered = in.output_at(output);
  offered.device = in.place().device;
  return offered.obtain<T, Here>("a recurrent layer", shape, InPlace::never, {});
}

/// Any shape will do for an input or a state that the layer is about to refuse.
Shape outputs_shape(const Shape& input, const Shape& state) {
  return input.size() == 3 && state.size() == 3 ? input.with(2, state[0] * state[2]) : Shape{0};
}

template <class T>
std::tuple<Array<T>, Array<T>, Array<T>> long_short_term(const Inputs<T>& in) {
  const auto layer = layer_for(in, 4, [&] { return recurrent_layer<nn::Lstm<T, Here>>(in, 4); });
  if (only_packs(in, 4)) return {};
  auto state = in.has(1) && in.has(2) ? nn::LstmState<T, Here>() : layer->zero_state(batch_of(in));
  if (in.has(1)) state.hidden = in.viewed(1);
  if (in.has(2)) state.cell = in.viewed(2);
  Array<T> outputs = room_for(in, 0, outputs_shape(in.shape(0), state.hidden.shape()));
  Array<T> hidden = room_for(in, 1, state.hidden.shape());
  Array<T> cell = room_for(in, 2, state.cell.shape());
  (*layer)(in.span(0), state, lengths_in(in, 3), into(outputs), into(hidden), into(cell));
  return {std::move(outputs), std::move(hidden), std::move(cell)};
}

template <class Layer, class T>
std::tuple<Array<T>, Array<T>> with_hidden_state(const Inputs<T>& in) {
  const auto layer = layer_for(in, 3, [&] { return recurrent_layer<Layer>(in, 3); });
  if (only_packs(in, 3)) return {};
  const Array<T> state = in.has(1) ? in.viewed(1) : layer->zero_state(batch_of(in));
  Array<T> outputs = room_for(in, 0, outputs_shape(in.shape(0), state.shape()));
  Array<T> next = room_for(in, 1, state.shape());
  (*layer)(in.span(0), state, lengths_in(in, 2), into(outputs), into(next));
  return {std::move(outputs), std::move(next)};
}

}  // namespace

#define TENSPAN_RECURRENT                                                                                         \
  "lengths?: int64, weight?, recurrent_weight?, bias?, recurrent_bias?; batch_first: int = 0, reverse: int = 0, " \
  "keep_weights: int = 0"

void add_sequences(const Table& table) {
  table.add<real_floats>("LSTM(input, hidden?, cell?, " TENSPAN_RECURRENT ") -> outputs, last_hidden, last_cell",
                         "`nn::Lstm`", [](const auto& in) { return long_short_term(in); });
  table.add<real_floats>("GRU(input, hidden?, " TENSPAN_RECURRENT ", reset_first: int = 0) -> outputs, last_hidden",
                         "`nn::Gru`",
                         []<class T>(const Inputs<T>& in) { return with_hidden_state<nn::Gru<T, Here>>(in); });
  table.add<real_floats>("RNN(input, hidden?, " TENSPAN_RECURRENT ", relu: int = 0) -> outputs, last_hidden",
                         "`nn::Rnn`",
                         []<class T>(const Inputs<T>& in) { return with_hidden_state<nn::Rnn<T, Here>>(in); });
  constexpr TypeSet packable = real_floats | set_of<std::int32_t, std::int64_t>;
  table.add<packable, Sharing::bits>(
      "PackSequences(padded, lengths: int64; batch_first: int = 0) -> data", "`nn::pack_sequences`",
      [](const auto& in) { return nn::pack_sequences(in[0], lengths_in(in, 1), {in.flag("batch_first")}).data; });
  table.add<packable, Sharing::bits>(
      "UnpackSequences(data, lengths: int64; batch_first: int = 0, steps: int = 0) -> padded", "`nn::unpack_sequences`",
      []<class T>(const Inputs<T>& in) {
        return nn::unpack_sequences<T, Here>({in.viewed(0), lengths_in(in, 1)},
                                             {in.flag("batch_first"), in.integer("steps")});
      });
}

#undef TENSPAN_RECURRENT

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
