// The layers' rules call kernels, so unlike the others they are compiled for each type and space.

#include "../gradients/refusal.hpp"
#include "layer_inputs.hpp"
#include "tenspan/autodiff/rules/layers/attention.hpp"
#include "tenspan/autodiff/rules/layers/conv.hpp"
#include "tenspan/autodiff/rules/layers/norm.hpp"
#include "tenspan/autodiff/rules/layers/pool.hpp"
#include "tenspan/autodiff/rules/layers/recurrent.hpp"
#include "tenspan/autodiff/rules/layers/resize.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {
namespace {

template <class T, class Make>
autodiff::NodeHandle layer_node(OperatorContext& context) {
  const Arguments in(context);
  if (in.has("keep_weights") && in.flag("keep_weights")) {
    return autodiff::NodeHandle(new autodiff::Refusal(
        fill_in("{} has no gradient once it keeps its weights packed; give it the weights in each call", in.name())));
  }
  using Rule = decltype(Make{}(in));
  return autodiff::NodeHandle(new autodiff::RuleNode<Rule, autodiff::Typed<T, Here>>(Make{}(in)));
}

/// `Make` takes the call's `Arguments`, and gives a rule.
template <class Make>
void add_rule(const Table& table, std::initializer_list<std::string_view> names, Make /*make*/) {
  KernelRow row{"", "", {"dense"}, {}, {}};
  fill<real_floats>(row.rules, []<class T>(std::type_identity<T>) { return &layer_node<T, Make>; });
  for (const std::string_view name : names) table.add(row, name, "");
}

autodiff::NormRule norm_rule(const Arguments& in) {
  using enum autodiff::NormScope;
  const std::string_view name = in.name();
  const bool is_of_rows = name == "LayerNormalization" || name == "RMSNormalization";
  return {{},
          is_of_rows                             ? last_axes
          : name == "BatchNormalizationTraining" ? batch
                                                 : groups,
          in.real("epsilon"),
          in.optional_integer("groups").value_or(0),
          name != "RMSNormalization"};
}

autodiff::RecurrentRule recurrent_rule(const Arguments& in) {
  const CellKind kind = in.name() == "LSTM" ? CellKind::lstm : in.name() == "GRU" ? CellKind::gru : CellKind::plain;
  return {{}, kind, recurrent_options(in), lengths_in(in, kind == CellKind::lstm ? 3 : 2)};
}

}  // namespace

void add_layer_gradients(const Table& table) {
  using namespace autodiff;
  add_rule(table, {"Activate"}, [](const Arguments& in) { return ActivationRule{{activation_of(in)}}; });
  add_rule(table, {"Linear"}, [](const Arguments& in) { return LinearRule{{{activation_of(in)}}}; });
  add_rule(table, {"Conv"}, [](const Arguments& in) { return ConvRule(conv_options(in)); });
  add_rule(table, {"ConvTranspose"}, [](const Arguments& in) { return ConvTransposeRule(transposed_options(in)); });
  add_rule(table, {"MaxPool"}, [](const Arguments& in) { return MaxPoolRule{{}, pool_options(in)}; });
  add_rule(table, {"AveragePool"}, [](const Arguments& in) { return AveragePoolRule{{}, pool_options(in)}; });
  add_rule(table, {"Resize"}, [](const Arguments& in) { return ResizeRule{{}, resize_options(in)}; });
  add_rule(table, {"Attention"}, [](const Arguments& in) { return AttentionRule{{}, attention_options(in)}; });
  add_rule(table, {"BatchNormalization"}, [](const Arguments& in) { return GivenStatisticsRule{in.real("epsilon")}; });
  add_rule(table,
           {"LayerNormalization", "RMSNormalization", "GroupNormalization", "InstanceNormalization",
            "BatchNormalizationTraining"},
           [](const Arguments& in) { return norm_rule(in); });
  add_rule(table, {"LSTM", "GRU", "RNN"}, [](const Arguments& in) { return recurrent_rule(in); });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
