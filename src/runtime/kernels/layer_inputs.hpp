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

/// Whether a call only hands its weights over.
inline bool only_packs(const Arguments& in) { return !in.has(0) && in.count() > 1 && in.flag("keep_weights"); }

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
