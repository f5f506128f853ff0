#pragma once

// Each of ONNX's operators has a rule, which turns a node into calls of the registry's operators.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "../graph.hpp"
#include "../value.hpp"

namespace tenspan::detail::runner {

inline constexpr std::int64_t last_opset = 26;

class Lowering;

struct Rule {
  /// The first opset whose definition it follows: the one in force at opset 6, or else the first of all.
  std::int64_t first_opset;
  /// In the registry's syntax, with the inputs and attributes of all those opsets. A node may have fewer outputs.
  /// The name may start with "com.microsoft.", or with "tenspan." for a node that only fusion makes.
  std::string_view signature;
  /// Gives the first output.
  Value (*lower)(Lowering&);
  /// The values or the opsets that some attributes are limited to, such as "mode=edge|wrap value<11 axes>17".
  std::string_view choices = {};
  /// Says what else about a node cannot be honoured, or gives null.
  const char* (*objection)(const Node&) = nullptr;
  /// For one that is random, or that makes a sequence or an optional.
  bool never_folds = false;
  /// Whether its inputs may be sequences or optionals.
  bool takes_collections = false;
};

using Rules = std::vector<Rule>;

Rules activation_rules();
Rules arithmetic_rules();
Rules attention_rules();
Rules block_weight_rules();
Rules collection_rules();
Rules control_rules();
Rules convolution_rules();
Rules creation_rules();
Rules detection_rules();
Rules embedding_rules();
Rules fused_rules();
Rules indexing_rules();
Rules integer_layer_rules();
Rules integer_lstm_rules();
Rules integer_op_rules();
Rules loss_rules();
Rules matrix_rules();
Rules normalisation_rules();
Rules pooling_rules();
Rules quantisation_rules();
Rules random_rules();
Rules recurrent_rules();
Rules reduction_rules();
Rules resize_rules();
Rules sampling_rules();
Rules shape_rules();
Rules signal_rules();

/// Makes a node one of another operator, which must have a rule, and fills in the attributes that it leaves out.
void give_rule(Node& node, std::string_view name);

/// `x / (1 + abs(x))`.
Value softsign(const Value& x);

/// The attributes by which `Activate` or a layer does a node's work, if they can.
std::optional<Attributes> as_activation(const Node& node, const Lowering& context);

/// Lengths as int64. Each run throws unless they are from 0 to `steps`.
Value checked_lengths(const Value& lengths, std::int64_t steps);

/// A constant border, with all the widths before and then all those after. None may be negative.
Value with_border(const Value& value, const std::vector<std::int64_t>& widths, const Value& filler);

}  // namespace tenspan::detail::runner
