#pragma once

// A layer whose weights are packed once, and which takes over the work of the nodes that follow it.

#include "../lowering.hpp"

namespace tenspan::detail::runner {

/// Where the channels lie in a layer's result.
struct ChannelAxis {
  std::int64_t rank;
  std::int64_t axis;
  std::int64_t channels;
};

struct Layer {
  /// "Linear", "Conv" or "ConvTranspose".
  std::string_view name;
  Attributes attributes;
  /// The input that is the weight. The bias is the next.
  std::size_t weight_input;
  /// Gives the weight and the bias in the registry's shapes.
  FunctionRef<std::pair<Value, Value>()> weights;
  ChannelAxis result;
  /// How the result's axes lie in memory.
  Axes order = {};
};

Value run_layer(Lowering& node, Layer layer);

/// If the next node adds a constant of this type to each channel, takes it over and gives that as a vector.
Value absorb_bias(Lowering& node, const ChannelAxis& result, DType dtype);

/// If the next node is an activation, takes it over and adds it to a layer's settings.
void absorb_activation(Lowering& node, Attributes& settings);

/// An operator with `keep_weights` that has been handed its weights, which start at the input `first`.
Operator holding_weights(std::string_view name, Attributes attributes, std::size_t first,
                         const std::vector<Value>& weights);

/// Runs an operator whose weights follow its other inputs. If `packs`, they are made and handed over only once.
std::vector<Value> run_with_weights(const Lowering& node, std::string_view name, const Attributes& attributes,
                                    std::vector<Value> inputs, bool packs, FunctionRef<std::vector<Value>()> weights);

/// A recurrent layer's weight or bias, with the gates of its second axis in the registry's order.
Value in_registry_order(const Value& weight, std::int64_t gates, std::int64_t units);

/// Whether a BatchNormalization node uses the statistics of its input, and not those that it is given.
bool is_training(const Node& node);

}  // namespace tenspan::detail::runner
