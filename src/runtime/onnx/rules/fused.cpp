// The rules for the nodes that fusion makes. Fusion knows no shapes or types, so each rule first checks that they are
// those for which its pattern means what it seems to. If not, the nodes that it stands for run as they were written.

#include "fused.hpp"

#include <algorithm>
#include <cmath>

#include "../formula.hpp"
#include "attention.hpp"

namespace tenspan::detail::runner {
namespace {

template <std::optional<Value> (*InOneGo)(const Lowering&)>
Value fused_or_as_written(Lowering& node) {
  if (premises_hold(node.node(), node)) {
    if (std::optional<Value> result = InOneGo(node)) return std::move(*result);
  }
  std::vector<Value> inputs;
  inputs.reserve(node.node().inputs.size());
  for (std::size_t input = 0; input < node.node().inputs.size(); ++input) inputs.push_back(node[input]);
  return node.walk().run(*node.node().graphs[0].second, inputs)[0];
}

/// Works out the formulas in a node's attributes. It gives nothing for one that does not hold for these inputs.
struct Formulas {
  std::optional<Shape> operator()(std::string_view name) const {
    const std::span stored(node.attribute(name).integers());
    Shape numbers;
    for (std::size_t first = 0; first < stored.size(); first += FormulaTerm::size) {
      const FormulaTerm term = FormulaTerm::read(stored.subspan(first));
      if (term.axis == FormulaTerm::elements) return elements_of(node[term.source]);
      const std::optional<std::int64_t> number = worked_out(term);
      if (!number) return {};
      numbers.push_back(*number);
    }
    return numbers;
  }

  /// Whether Reshape would take a formula for this shape, which has elements, given a tensor of the same size.
  [[nodiscard]] bool reshapes_to(std::string_view name, const Shape& shape) const {
    std::optional<Shape> given = (*this)(name);
    if (!given || given->size() != shape.size()) return false;
    const std::int64_t open = std::ranges::find(*given, -1) - given->begin();
    if (open < shape.size()) (*given)[open] = shape[open];
    return given == shape;
  }

  static std::optional<Shape> elements_of(const Value& list) {
    const bool is_list = list.dtype() == DType::int64 && list.rank() == 1 && list.size() <= max_rank;
    return is_list ? std::optional<Shape>(list.integers()) : std::nullopt;
  }

  [[nodiscard]] std::optional<std::int64_t> worked_out(const FormulaTerm& term) const {
    if (term.source == FormulaTerm::no_source) return term.times;
    const Shape& shape = term.source == FormulaTerm::repeated_keys     ? repeated_keys
                         : term.source == FormulaTerm::repeated_values ? repeated_values
                                                                       : node[term.source].shape();
    std::int64_t product = 0;
    if (term.axis < -shape.size() || term.axis >= shape.size() || (term.rank != 0 && term.rank != shape.size()) ||
        multiply_overflows(shape[term.axis], term.times, product))
      return {};
    return product / term.over;
  }

  const Lowering& node;
  Shape repeated_keys = {};
  Shape repeated_values = {};
};

bool broadcasts_to(const Shape& from, const Shape& to) {
  const std::int64_t lead = to.size() - from.size();
  return lead >= 0 && std::ranges::equal(from, to.part(lead, to.size()),
                                         [](std::int64_t own, std::int64_t full) { return own == 1 || own == full; });
}

std::optional<Value> fused_extents(const Lowering& node) {
  const std::optional<Shape> numbers = Formulas{node}("extents");
  if (!numbers) return {};
  return node.tracer().integers({numbers->begin(), numbers->end()},
                                node.flag("is_scalar") ? Shape{} : Shape{numbers->size()});
}

std::optional<Value> fused_activation(const Lowering& node) {
  if (!is_real_float(node[0].dtype()) || node[0].rank() == 0) return {};
  return node[0].map("Activate", *as_activation(node.node(), node));
}

/// The first of some axes, if they are all those from there on.
std::optional<std::int64_t> start_of_last_axes(std::vector<std::int64_t> axes, std::int64_t rank) {
  for (std::int64_t& axis : axes) axis += axis < 0 ? rank : 0;
  std::ranges::sort(axes);
  const std::int64_t first = rank - std::ssize(axes);
  return first >= 0 && std::ranges::equal(axes, axes_between(first, rank)) ? std::optional(first) : std::nullopt;
}

std::optional<Value> fused_norm(const Lowering& node) {
  const Value &x = node[0], &weight = node[1], &bias = node[2];
  const std::optional<std::int64_t> first = start_of_last_axes(node.attribute("axes").integers(), x.rank());
  if (!first || !is_real_float(x.dtype()) || x.size() == 0) return {};
  const RowNorm norm{*first, node.real("epsilon"), node.flag("centres")};
  const DType to = node.dtype("to", x.dtype());
  if (to == x.dtype() && norm.takes(x, weight, bias)) return norm(x, weight, bias);
  const Value plain = norm(x).cast(to);
  const Value scaled = weight.is_given() ? plain * weight : plain;
  return bias.is_given() ? scaled + bias : scaled;
}

std::optional<Value> fused_rotation(const Lowering& node) {
  const Value &x = node[0], &cosines = node[1], &sines = node[2];
  if (!is_real_float(x.dtype()) || x.rank() == 0 || x.size() == 0 || x.extent(-1) % 2 != 0) return {};
  const auto is_last = [&](std::int64_t axis) { return axis == -1 || axis == x.rank() - 1; };
  const auto fits = [&](const Value& table) {
    return table.dtype() == x.dtype() && table.rank() > 0 && table.extent(-1) == x.extent(-1) &&
           broadcasts_to(table.shape(), x.shape());
  };
  const std::optional<Shape> end = Formulas{node}("end");
  const bool swaps_halves = Formulas{node}("middle") == Shape{x.extent(-1) / 2} && end && (*end)[0] >= x.extent(-1) &&
                            std::ranges::all_of(node.attribute("axes").integers(), is_last);
  if (!swaps_halves || !fits(cosines) || sines.shape() != cosines.shape() || !fits(sines)) return {};
  return rotate(x, cosines, sines, x.extent(-1), false);
}

/// Holds a node for attention against its inputs. fusion/attention.cpp says what its attributes are.
class FusedAttention {
 public:
  explicit FusedAttention(const Lowering& node) : node_(node), formulas_{node} {}

  std::optional<Value> operator()() {
    const Value &query = node_[0], &value = node_[2];
    if (!are_plain_operands()) return {};
    const Value key = node_.has("turned_rank") ? node_[1] : node_[1].swap(-2, -1);
    const std::optional<Shape> keys = with_heads_repeated(key, "key");
    const std::optional<Shape> values = with_heads_repeated(value, "value");
    if (!keys || !values || (node_.has("key_spread") && key.extent(1) != value.extent(1))) return {};
    formulas_.repeated_keys = *keys;
    formulas_.repeated_values = *values;
    const Shape scores = query.shape().with(-1, key.extent(-2));
    const auto fits = [&](const Shape& own) { return broadcasts_to(own.with(-2, 1).with(-1, 1), scores); };
    if (!fits(*keys) || !fits(*values) || key.extent(-1) != query.extent(-1) || value.extent(-2) != scores[-1] ||
        !is_turned(*keys))
      return {};
    const std::optional<double> factor = scale();
    const std::optional<Value> mask = factor ? whole_mask(scores) : std::nullopt;
    if (!mask) return {};
    return attend({query, key, value, *mask, *factor, {}, !node_.flag("clears_nan")});
  }

 private:
  [[nodiscard]] bool are_plain_operands() const {
    const DType dtype = node_[0].dtype();
    const std::int64_t rank = node_[0].rank();
    const auto is_plain = [&](int input) {
      return node_[input].dtype() == dtype && node_[input].rank() == rank && node_[input].size() > 0;
    };
    const auto loses_nothing = [&](std::int64_t type) {
      return dtype_for(type) == dtype || dtype_for(type) == working_type(dtype);
    };
    return is_real_float(dtype) && rank >= 2 && is_plain(0) && is_plain(1) && is_plain(2) &&
           (node_.integer("axis") == -1 || node_.integer("axis") == rank - 1) &&
           std::ranges::all_of(node_.attribute("casts").integers(), loses_nothing);
  }

  /// The shape of keys or values after Unsqueeze, Expand and Reshape, if all that those do is repeat each head.
  [[nodiscard]] std::optional<Shape> with_heads_repeated(const Value& x, const std::string& role) const {
    if (!node_.has("key_spread")) return x.shape();
    const std::optional<Shape> spread = formulas_(role + "_spread");
    if (x.rank() != 4 || !spread || spread->size() != 5 || (*spread)[2] < 1 || (*spread)[2] > node_[0].extent(1) ||
        !broadcasts_to(spread->without(2), x.shape()))
      return {};
    const Shape repeated = x.shape().with(1, checked_multiply("attention", x.extent(1), (*spread)[2]));
    return formulas_.reshapes_to(role + "_shape", repeated) ? std::optional(repeated) : std::nullopt;
  }

  /// Whether the nodes that seem to swap the keys' last two axes do.
  [[nodiscard]] bool is_turned(const Shape& keys) const {
    if (node_.has("turned_rank") && node_.integer("turned_rank") != keys.size()) return false;
    return !node_.has("stacked_shape") ||
           (formulas_.reshapes_to("stacked_shape", {product(keys, 0, keys.size() - 2), keys[-2], keys[-1]}) &&
            formulas_.reshapes_to("turned_shape", keys.with(-2, keys[-1]).with(-1, keys[-2])));
  }

  [[nodiscard]] std::optional<double> scale() const {
    double total = 1;
    for (const bool divides : {false, true}) {
      for (const std::int64_t input : node_.attribute(divides ? "divisors" : "factors").integers()) {
        const Value& number = node_[input];
        if (!number.is_fixed() || number.size() != 1 || number.rank() > node_[0].rank() ||
            number.dtype() != node_[0].dtype())
          return {};
        total = divides ? total / number.real() : total * number.real();
      }
    }
    return std::isfinite(static_cast<float>(total)) ? std::optional(total) : std::nullopt;
  }

  /// The terms that are added, as far as they are used.
  [[nodiscard]] std::optional<Value> terms() const {
    const Value& given = node_[3];
    if (!node_.has("terms_end")) return given;
    const std::optional<Shape> end = formulas_("terms_end");
    const std::int64_t axis = node_.integer("terms_axis");
    if (!end || end->size() != 1 || axis < -given.rank() || axis >= given.rank()) return {};
    return given.slice(axis, 0, (*end)[0]);
  }

  /// One mask that does the work of the terms and of the condition. It is left out if both are.
  [[nodiscard]] std::optional<Value> whole_mask(const Shape& scores) const {
    std::optional<Value> added = terms();
    const auto fits = [&](const Value& mask, DType dtype) {
      return !mask.is_given() || (mask.dtype() == dtype && broadcasts_to(mask.shape(), scores));
    };
    const Value& condition = node_[4];
    if (!added || !fits(*added, node_[0].dtype()) || !fits(condition, DType::boolean)) return {};
    if (!condition.is_given()) return added;
    Value seen = node_.flag("condition_hides") ? condition.map("Not") : condition;
    if (!added->is_given() && node_.real("filler") == hidden_score) return seen;
    const Value hidden = node_[0].scalar(node_.real("filler"));
    // The scores may have been cast to a wider type, which alone holds the filler.
    if (std::isfinite(hidden.real()) != std::isfinite(node_.real("filler"))) return {};
    return added->is_given() ? where(seen, *added, hidden + *added) : where(seen, hidden.scalar(0), hidden);
  }

  const Lowering& node_;
  Formulas formulas_;
};

std::optional<Value> fused_attention(const Lowering& node) { return FusedAttention(node)(); }

}  // namespace

bool premises_hold(const Node& fused, const Lowering& context) {
  const auto holds = [&](const Initializer& weight) {
    const Value then = context.tracer().constant(weight.tensor);
    const Value now = context.constant(weight.slot);
    return now.tensor.data == then.tensor.data || now.reals() == then.reals();
  };
  return context.walk().optimizes() && std::ranges::all_of(*fused.graphs[0].second->premises, holds);
}

Rules fused_rules() {
  Rules rules = microsoft_attention_rules();
  rules.insert(rules.end(), {{1, "tenspan.Attention(inputs...) -> y", fused_or_as_written<fused_attention>},
                             {1, "tenspan.Extents(inputs...) -> y", fused_or_as_written<fused_extents>},
                             {1, "tenspan.Gelu(x) -> y", fused_or_as_written<fused_activation>},
                             {1, "tenspan.HardSwish(x) -> y", fused_or_as_written<fused_activation>},
                             {1, "tenspan.Norm(x, weight?, bias?) -> y", fused_or_as_written<fused_norm>},
                             {1, "tenspan.Rotary(inputs...) -> y", fused_or_as_written<fused_rotation>}});
  return rules;
}

}  // namespace tenspan::detail::runner
