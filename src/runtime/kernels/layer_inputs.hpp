#pragma once

// What the tables of layers share.

#include <memory>
#include <typeinfo>

#include "table.hpp"
#include "tenspan/nn.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

/// An input that may be left out, as the layers take one.
template <class T>
TensorSpan<const T, Here> optional_span(const Inputs<T>& in, std::int64_t input) {
  return in.has(input) ? in.span(input) : TensorSpan<const T, Here>();
}

[[gnu::noinline]] inline nn::Activation activation_of(const Arguments& in) {
  using A = nn::Activation;
  const auto number = [&](std::string_view key, double absent) { return in.has(key) ? in.real(key) : absent; };
  const A all[] = {{},
                   A::relu(),
                   A::clip(number("alpha", -infinity<double>), number("beta", infinity<double>)),
                   A::leaky_relu(number("alpha", 0.01)),
                   A::elu(number("alpha", 1)),
                   A::sigmoid(),
                   A::tanh(),
                   A::silu(),
                   A::gelu(),
                   A::gelu_tanh(),
                   A::hard_sigmoid(number("alpha", 1.0 / 6), number("beta", 0.5)),
                   A::hard_swish(),
                   A::softplus()};
  return all[in.choice("activation", {"none", "relu", "clip", "leaky_relu", "elu", "sigmoid", "tanh", "silu", "gelu",
                                      "gelu_tanh", "hard_sigmoid", "hard_swish", "softplus"})];
}

inline nn::LinearOptions linear_options(const Arguments& in) { return {activation_of(in)}; }

inline nn::ConvOptions conv_options(const Arguments& in) {
  return {in.extents("stride"), in.extents("padding"), in.extents("padding_end"), in.extents("dilation"),
          in.integer("groups"), activation_of(in),     in.flag("winograd")};
}

inline nn::ConvTransposeOptions transposed_options(const Arguments& in) {
  return {in.extents("stride"),   in.extents("padding"), in.extents("padding_end"), in.extents("output_padding"),
          in.extents("dilation"), in.integer("groups"),  activation_of(in)};
}

inline nn::PoolOptions pool_options(const Arguments& in) {
  return {in.extents("kernel"),
          in.extents("stride"),
          in.extents("padding"),
          in.extents("padding_end"),
          in.extents("dilation"),
          in.flag("ceil_mode"),
          in.has("count_padding") && in.flag("count_padding")};
}

inline nn::ResizeOptions resize_options(const Arguments& in) {
  return {static_cast<nn::Interpolation>(in.choice("interpolation", {"nearest", "linear", "cubic"})),
          static_cast<nn::Alignment>(in.choice("alignment", {"edges", "corners", "start"}))};
}

/// From the host, or from the call's own space.
inline std::vector<std::int64_t> lengths_in(const Arguments& in, std::int64_t input) {
  if (!in.has(input)) return {};
  const AnyTensor& given = in.context().input(input);
  if (given.shape().size() != 1)
    fail<ShapeError>("{}: the lengths have shape {}, not (batch,)", in.name(), given.shape());
  return given.space_name() == Host::name ? to_vector(given.as<const std::int64_t>())
                                          : to_vector(in.as<std::int64_t>(input));
}

inline nn::AttentionOptions attention_options(const Arguments& in) {
  return {in.flag("causal"), in.optional_real("scale"), in.integer("past"), in.flag("nan_if_blind")};
}

inline nn::RecurrentOptions recurrent_options(const Arguments& in) {
  return {in.flag("batch_first"), in.flag("reverse"), in.has("relu") && in.flag("relu"),
          in.has("reset_first") && in.flag("reset_first")};
}

/// The layer that `make` gives, or with `keep_weights` the one that an earlier call made.
[[gnu::noinline]] inline std::shared_ptr<void> kept_layer(const Arguments& in, std::int64_t weight,
                                                          const std::type_info& type,
                                                          FunctionRef<std::shared_ptr<void>()> make) {
  Call& call = ContextAccess::call(in.context());
  StateSlot own;
  StateSlot& slot = in.flag("keep_weights") ? call.state() : own;
  if (slot.value == nullptr && !in.has(weight)) fail<ValueError>("{}: the weights are missing", in.name());
  if (slot.value == nullptr) slot = {make(), &type};
  if (*slot.type != type) fail<TypeError>("{}: the kept weights are of another type, or in another space", in.name());
  std::shared_ptr<void> layer = slot.value;
  call.release_state();
  return layer;
}

template <class Make, class Layer = std::invoke_result_t<Make>>
std::shared_ptr<const Layer> layer_for(const Arguments& in, std::int64_t weight, const Make& make) {
  const auto erased = [&]() -> std::shared_ptr<void> { return std::make_shared<Layer>(make()); };
  return std::static_pointer_cast<const Layer>(kept_layer(in, weight, typeid(Layer), erased));
}

/// Whether a call only hands its weights over, which start at the input `weight`.
inline bool only_packs(const Arguments& in, std::int64_t weight) {
  return !in.has(0) && in.count() > weight && in.flag("keep_weights");
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
