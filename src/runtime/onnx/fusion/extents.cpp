// Turns arithmetic on shapes into formulas.

#include <algorithm>

#include "patterns.hpp"

namespace tenspan::detail::runner::patterns {
namespace {

/// Some integers along one axis, or one with no axis.
struct Extents {
  Formula terms;
  bool is_scalar;
};

class ExtentsReader {
 public:
  explicit ExtentsReader(Matcher& matcher) : matcher_(matcher) {}

  std::optional<Extents> read(Slot slot) {
    if (const Value known = matcher_.literal(slot); known.is_given()) return stated(known);
    const Node* const node = matcher_.maker(slot);
    if (node == nullptr || !matcher_.follows_from_shapes(slot) || ++nodes_read > most_nodes) return {};
    if (node->is("Shape")) return part_of_shape(*node);
    if (node->is("Slice")) return slice_of_shape(slot);
    if (node->is("Gather")) return entry_of_shape(*node);
    if (node->is("Concat")) return joined(*node);
    if (node->is("Mul") || node->is("Div")) return scaled(*node);
    if (node->is("Where")) return without_open_extents(*node);
    return reshaped(*node);
  }

  std::int64_t nodes_read = 0;

 private:
  static constexpr std::int64_t most_nodes = 100;

  static std::optional<Extents> stated(const Value& known) {
    if (known.dtype() != DType::int64) return {};
    Extents extents{{}, known.rank() == 0};
    for (const std::int64_t number : known.integers()) extents.terms.push_back({.times = number});
    return extents;
  }

  /// Bounds that count from different ends need the rank, which is taken to be that of attention.
  static std::optional<Extents> between(Slot source, std::int64_t start, std::int64_t end) {
    const bool is_from_start = start >= 0 && end >= 0 && end <= max_rank;
    const bool is_from_end = start < 0 && start >= -max_rank && (end < 0 || end >= max_rank);
    const std::int64_t rank = is_from_start || is_from_end ? 0 : 4;
    if (rank != 0 && (start > -max_rank || end >= 0)) return {};
    Extents extents{{}, false};
    for (std::int64_t axis = rank != 0 ? -rank : start; axis < (is_from_start || end < 0 ? end : 0); ++axis)
      extents.terms.push_back({.source = source, .axis = axis, .rank = rank});
    return extents.terms.empty() ? std::nullopt : std::optional(extents);
  }

  static std::optional<Extents> part_of_shape(const Node& shape) {
    const Attribute* const end = shape.attributes.find("end");
    return between(shape.inputs[0], shape.attributes.at("start").integer(),
                   end != nullptr ? end->integer() : INT64_MAX);
  }

  std::optional<Extents> slice_of_shape(Slot slot) {
    const std::optional<Sliced> slice = matcher_.sliced(slot);
    const std::optional<Slot> source = slice && slice->axis == 0 ? matcher_.measured(slice->whole) : std::nullopt;
    if (!source) return {};
    const std::optional<Integers> start = matcher_.integers(slice->start), end = matcher_.integers(slice->end);
    if (!start || !end || start->size() != 1 || end->size() != 1) return {};
    return between(*source, start->front(), end->front());
  }

  std::optional<Extents> entry_of_shape(const Node& gather) {
    const std::optional<Slot> source = matcher_.measured(gather.inputs[0]);
    std::optional<Extents> extents = stated_at(gather.inputs[1]);
    if (!source || !extents || gather.attributes.at("axis").integer() != 0) return {};
    for (FormulaTerm& term : extents->terms)
      term = {.source = *source, .axis = std::clamp<std::int64_t>(term.times, -max_rank - 1, max_rank)};
    return extents;
  }

  std::optional<Extents> stated_at(Slot slot) {
    const Value known = matcher_.literal(slot);
    return known.is_given() ? stated(known) : std::nullopt;
  }

  std::optional<Extents> joined(const Node& concat) {
    if (concat.attributes.at("axis").integer() != 0 || concat.inputs.size() > max_rank) return {};
    Extents all{{}, false};
    for (const Slot slot : concat.inputs) {
      const std::optional<Extents> part = read(slot);
      if (!part || part->is_scalar) return {};
      all.terms.insert(all.terms.end(), part->terms.begin(), part->terms.end());
    }
    return all.terms.size() <= max_rank ? std::optional(all) : std::nullopt;
  }

  /// One extent times or over a positive number.
  std::optional<Extents> scaled(const Node& node) {
    const std::size_t side = node.is("Mul") && matcher_.is_constant(node.inputs[0]) ? 1 : 0;
    std::optional<Extents> extent = read(node.inputs[side]);
    const std::optional<Extents> factor = stated_at(node.inputs[1 - side]);
    if (!extent || !factor || extent->terms.size() != 1 || factor->terms.size() != 1) return {};
    FormulaTerm& term = extent->terms[0];
    const std::int64_t number = factor->terms[0].times;
    if (term.source == FormulaTerm::no_source || term.over != 1 || number < 1 || number > INT32_MAX ||
        term.times > INT32_MAX)
      return {};
    (node.is("Mul") ? term.times : term.over) *= number;
    extent->is_scalar = extent->is_scalar && factor->is_scalar;
    return extent;
  }

  /// `expand` takes -1 for an extent that stays, and so TorchScript writes `where(list == -ones, ones, list)`.
  std::optional<Extents> without_open_extents(const Node& where) {
    const Slot list = where.inputs[2];
    const Node* const equal = matcher_.maker(where.inputs[0], "Equal");
    const Node* const ones = matcher_.maker(where.inputs[1], "ConstantOfShape");
    const Node* const negated =
        equal != nullptr && equal->inputs[0] == list ? matcher_.maker(equal->inputs[1], "Mul") : nullptr;
    if (ones == nullptr || ones->tensor == nullptr || negated == nullptr || negated->inputs[0] != where.inputs[1] ||
        matcher_.integers(negated->inputs[1]) != Integers{-1} || matcher_.measured(ones->inputs[0]) != list)
      return {};
    const AnyTensor& filler = *ones->tensor;
    if (filler.dtype() != DType::int64 || filler.shape() != Shape{1} || *filler.as<const std::int64_t>().begin() != 1)
      return {};
    std::optional<Extents> extents = read(list);
    if (!extents || extents->is_scalar) return {};
    std::ranges::replace(extents->terms, FormulaTerm{.times = -1}, FormulaTerm{.times = 1});
    return extents;
  }

  /// Nodes that leave the integers as they are.
  std::optional<Extents> reshaped(const Node& node) {
    if (!node.is("Cast") && !node.is("Reshape") && !node.is("Unsqueeze") && !node.is("Squeeze")) return {};
    std::optional<Extents> extents = read(node.inputs[0]);
    if (!extents) return {};
    if (node.is("Cast")) return dtype_for(node.attributes.at("to").integer()) == DType::int64 ? extents : std::nullopt;
    const bool is_whole = node.inputs.size() == 1 && node.attributes.find("axes") == nullptr;
    const bool holds = node.is("Reshape")     ? matcher_.integers(node.inputs[1]) == Integers{-1}
                       : node.is("Unsqueeze") ? extents->is_scalar && matcher_.axes_of(node) == Integers{0}
                                              : !extents->is_scalar && extents->terms.size() == 1 &&
                                                    (is_whole || matcher_.axes_of(node) == Integers{0});
    extents->is_scalar = node.is("Squeeze");
    return holds ? extents : std::nullopt;
  }

  Matcher& matcher_;
};

}  // namespace

Formula formula_for(Matcher& matcher, Slot list) {
  const std::optional<Extents> extents = ExtentsReader(matcher).read(list);
  return extents && !extents->is_scalar ? extents->terms : Formula{{.source = list, .axis = FormulaTerm::elements}};
}

std::optional<Fused> match_extents(Matcher& matcher, const Node& last) {
  ExtentsReader reader(matcher);
  const std::optional<Extents> extents = reader.read(last.outputs[0]);
  if (!extents || (reader.nodes_read < 2 && !last.is("Gather") && !last.is("Slice"))) return {};
  Fused fused{"tenspan.Extents", {}, {{"is_scalar", extents->is_scalar}}};
  fused.set_formula("extents", extents->terms);
  return fused;
}

}  // namespace tenspan::detail::runner::patterns
