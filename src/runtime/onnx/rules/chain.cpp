#include "chain.hpp"

#include <algorithm>
#include <string>

namespace tenspan::detail::runner {
namespace {

bool broadcast_together(const Shape& left, const Shape& right) {
  for (std::int64_t back = 1; back <= std::min(left.size(), right.size()); ++back) {
    if (left[-back] != right[-back] && left[-back] != 1 && right[-back] != 1) return false;
  }
  return true;
}

/// A value that a later node reads, or nothing if it is not known yet.
Value value_if_known(const Lowering& node, Slot slot) {
  return node.walk().has_value(slot) ? node.walk().value_of(slot) : Value();
}

}  // namespace

Chain::Chain(const Lowering& node, Value first)
    : fuses_(node.walk().optimizes() && node.tracer().state().location == on_host &&
             (first.dtype() == DType::float32 || first.dtype() == DType::float64)),
      value_(std::move(first)) {}

Chain& Chain::then(std::string_view step, const Value& operand) { return add({step, operand, false}); }

Chain& Chain::then_from(std::string_view step, const Value& operand) { return add({step, operand, true}); }

Chain& Chain::add(const Step& step) {
  const bool joins = can_join(step.operand);
  if (!joins || pending_.size() == most_steps) run_pending();
  joins ? pending_.push_back(step) : run_alone(step);
  return *this;
}

Chain& Chain::then_followers(Lowering& node) {
  while (fuses_ && !value_.is_fixed() && node.follower() != nullptr && take_over(node, *node.follower()))
    node.absorb_follower();
  return *this;
}

Value Chain::result() {
  run_pending();
  return value_;
}

/// Which nodes are taken does not depend on how their operands lie, so a plan can be repaired for other shapes.
bool Chain::take_over(const Lowering& node, const Node& next) {
  const Slot own = node.last().outputs[0];
  if (next.is("Neg") || next.is("Sqrt") || next.is("Exp") || next.is("Log")) {
    then(next.type);
  } else if (next.is("Relu")) {
    then("Max", value_.scalar(0));
  } else if (next.is("Clip")) {
    const std::optional<Attributes> bounds = next.inputs[0] == own ? as_activation(next, node) : std::nullopt;
    if (!bounds) return false;
    then("Max", value_.scalar(bounds->at("alpha").real())).then("Min", value_.scalar(bounds->at("beta").real()));
  } else if (next.opset >= 7 && (next.is("Add") || next.is("Sub") || next.is("Mul") || next.is("Div"))) {
    const bool is_left = next.inputs[0] == own;
    const Value operand = value_if_known(node, next.inputs[is_left ? 1 : 0]);
    // A node that would fail is left to do so in its own name.
    if (!operand.is_given() || operand.collection != nullptr || operand.dtype() != value_.dtype() ||
        !broadcast_together(operand.shape(), value_.shape()))
      return false;
    add({next.type, operand, !is_left});
  } else {
    return false;
  }
  return true;
}

/// The value's axes, from the outermost in memory to the innermost.
Axes Chain::order() const {
  const Axes axes = axes_in_memory(value_);
  return axes.empty() ? all_axes(value_.rank()) : axes;
}

bool Chain::can_join(const Value& operand) const {
  const auto lies_flat = [&](const Value& part) {
    return permute_layout(broadcast_layout("expand", part.tensor.layout, value_.shape()), order()).is_contiguous();
  };
  if (!fuses_ || value_.is_fixed() || !lies_flat(value_)) return false;
  if (!operand.is_given()) return true;
  if (operand.dtype() != value_.dtype() || operand.rank() > value_.rank()) return false;
  return operand.size() == 1 ||
         (operand.shape() == value_.shape().part(value_.rank() - operand.rank(), value_.rank()) && lies_flat(operand));
}

void Chain::run_alone(const Step& step) {
  if (step.is_turned) {
    value_ = step.operand.with(step.name, value_);
  } else {
    value_ = step.operand.is_given() ? value_.with(step.name, step.operand) : value_.map(step.name);
  }
}

void Chain::run_pending() {
  const std::vector<Step> steps = std::exchange(pending_, {});
  if (steps.size() == 1) run_alone(steps[0]);
  if (steps.size() <= 1) return;
  const Axes axes = order();
  std::vector<Value> inputs{value_.permute(axes)};
  std::string names;
  for (const auto& [name, operand, is_turned] : steps) {
    names.append(names.empty() ? "" : " ").append(name);
    if (is_turned && (name == "Sub" || name == "Div")) names += name == "Sub" ? "From" : "Into";
    if (operand.is_given())
      inputs.push_back(operand.size() == 1 ? operand : operand.expand(value_.shape()).permute(axes));
  }
  Axes back = axes;
  for (std::int64_t position = 0; position < axes.size(); ++position) back[axes[position]] = position;
  value_ = value_.tracer->call("Chain", inputs, {{"steps", names}}).permute(back);
}

}  // namespace tenspan::detail::runner
