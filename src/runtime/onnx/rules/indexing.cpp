#include <algorithm>
#include <map>
#include <numeric>

#include "../lowering.hpp"

namespace tenspan::detail::runner {
namespace {

/// What indices along one axis add to a row-major position. Looking them up checks them, and lets them count from the
/// end.
Value offsets_for(const Value& indices, std::int64_t extent, std::int64_t stride) {
  Tracer& tracer = *indices.tracer;
  return (tracer.counting(extent) * tracer.integers({stride}, {})).gather(indices, 0);
}

/// The row-major position that each tuple along the last axis names, among the axes of `shape`. The first `batches` of
/// those are the tuples' own first axes.
Value positions_of_tuples(const Value& tuples, const Shape& shape, std::int64_t batches) {
  Value positions = tuples.tracer->integers({0}, {}).expand(tuples.shape().part(0, tuples.rank() - 1));
  for (std::int64_t axis = 0; axis < shape.size(); ++axis) {
    const Value indices = axis < batches
                              ? tuples.tracer->counting(tuples.extent(axis)).with_trailing_axes(positions.rank() - axis)
                              : tuples.at(-1, axis - batches);
    positions = positions + offsets_for(indices, shape[axis], product(shape, axis + 1, shape.size()));
  }
  return positions;
}

/// The same for indices along one axis, whose other axes stand for themselves.
Value positions_of_elements(const Value& indices, const Shape& shape, std::int64_t along) {
  if (indices.rank() != shape.size())
    fail<ShapeError>("the indices {} and the data {} differ in rank", indices.shape(), shape);
  Value positions = offsets_for(indices, shape[along], product(shape, along + 1, shape.size()));
  for (std::int64_t axis = 0; axis < shape.size(); ++axis) {
    const Value own = indices.tracer->counting(indices.extent(axis)).with_trailing_axes(shape.size() - axis);
    if (axis != along) positions = positions + offsets_for(own, shape[axis], product(shape, axis + 1, shape.size()));
  }
  return positions;
}

/// The number of leading axes of the data that tuples choose along.
std::int64_t indexed_rank(const Value& data, const Value& tuples, std::int64_t batches) {
  if (batches < 0 || batches >= tuples.rank() || tuples.extent(-1) > data.rank() - batches ||
      tuples.shape().part(0, batches) != data.shape().part(0, batches))
    fail<ShapeError>("indices of shape {} with {} batch axes do not fit data of shape {}", tuples.shape(), batches,
                     data.shape());
  return batches + tuples.extent(-1);
}

Value as_rows(const Value& value, std::int64_t leading) {
  return value.reshape({product(value.shape(), 0, leading), product(value.shape(), leading, value.rank())});
}

Value gathered_elements(Lowering& node) {
  const std::int64_t along = node[0].axis(node.integer("axis"));
  Value data = node[0];
  for (std::int64_t axis = 0; axis < data.rank(); ++axis) {
    if (axis == along) continue;
    if (node[1].extent(axis) > data.extent(axis))
      fail<ShapeError>("the indices {} pass the data {}", node[1].shape(), node[0].shape());
    data = data.slice(axis, 0, node[1].extent(axis));
  }
  return node.tracer().call("GatherElements", {data, node[1].as_indices()}, {{"axis", along}});
}

Value gathered_tuples(Lowering& node) {
  const Value& data = node[0];
  const std::int64_t batches = node.integer("batch_dims");
  const std::int64_t leading = indexed_rank(data, node[1], batches);
  const Value positions = positions_of_tuples(node[1], data.shape().part(0, leading), batches);
  return as_rows(data, leading)
      .gather(positions, 0)
      .reshape(positions.shape().joined(data.shape().part(leading, data.rank())));
}

Value with_rows_replaced(const Value& rows, const Value& places, const Value& updates, std::string_view reduction) {
  return rows.tracer->call("ScatterElements", {rows, places.unsqueeze(1).expand(updates.shape()), updates},
                           {{"reduction", reduction}});
}

/// The registry's scatter only replaces or adds, so other reductions go in rounds, in each of which no row comes twice.
Value scattered(Value rows, const Value& places, const Value& updates, const std::string& reduction) {
  if (reduction == "none" || reduction == "add") return with_rows_replaced(rows, places, updates, reduction);
  std::map<std::int64_t, std::size_t> times_seen;
  std::vector<std::vector<std::int64_t>> rounds;
  std::int64_t entry = 0;
  for (const std::int64_t place : places.integers()) {
    const std::size_t round = times_seen[place]++;
    if (round == rounds.size()) rounds.emplace_back();
    rounds[round].push_back(entry++);
  }
  const char* const join = reduction == "mul" ? "Mul" : reduction == "max" ? "Max" : "Min";
  for (const std::vector<std::int64_t>& round : rounds) {
    const Value entries = rows.tracer->integers(round);
    const Value chosen = places.gather(entries, 0);
    rows = with_rows_replaced(rows, chosen, rows.gather(chosen, 0).with(join, updates.gather(entries, 0)), "none");
  }
  return rows;
}

Value scattered_into(const Lowering& node, const Value& positions, std::int64_t leading) {
  const Shape& shape = node[0].shape();
  const Shape wanted = positions.shape().joined(shape.part(leading, shape.size()));
  if (node[2].shape() != wanted) fail<ShapeError>("the updates have shape {}, not {}", node[2].shape(), wanted);
  const std::string reduction = node.has("reduction") ? node.text("reduction") : "none";
  return scattered(as_rows(node[0], leading), positions.reshape({positions.size()}), as_rows(node[2], positions.rank()),
                   reduction)
      .reshape(shape);
}

Value scattered_elements(Lowering& node) {
  return scattered_into(node, positions_of_elements(node[1], node[0].shape(), node[0].axis(node.integer("axis"))),
                        node[0].rank());
}

Value scattered_tuples(Lowering& node) {
  const std::int64_t leading = indexed_rank(node[0], node[1], 0);
  return scattered_into(node, positions_of_tuples(node[1], node[0].shape().part(0, leading), 0), leading);
}

Value compressed(Lowering& node) {
  const Value places = node.tracer().settle(node[1]).apply("FlatNonZero");
  return node.has("axis") ? node[0].gather(places, node.integer("axis"))
                          : node[0].reshape({node[0].size()}).gather(places, 0);
}

Value places_of_nonzeros(Lowering& node) {
  const Value marks = node.tracer().settle(node[0].cast(DType::boolean));
  return (marks.rank() == 0 ? marks.unsqueeze(0) : marks).apply("ArgWhere").swap(0, 1);
}

/// Slices are compared by the ranks of their elements among all, which serves for every element type.
Value distinct(Lowering& node) {
  Tracer& tracer = node.tracer();
  const Value x = node.has("axis") ? node[0] : node[0].reshape({node[0].size()});
  const std::int64_t axis = node.has("axis") ? node.integer("axis") : 0;
  const Value slices = as_rows(tracer.settle(x).move(axis, 0), 1);
  const Value ranks = tracer.run(standard_operator("Unique", {}),
                                 {slices.dtype() == DType::boolean ? slices.cast(DType::uint8) : slices})[2];
  const std::vector<std::int64_t> all = ranks.integers();
  std::map<std::vector<std::int64_t>, std::vector<std::int64_t>> equals;
  for (std::int64_t index = 0, width = slices.extent(1); index < slices.extent(0); ++index)
    equals[{all.begin() + index * width, all.begin() + (index + 1) * width}].push_back(index);
  std::vector<std::vector<std::int64_t>> kinds;
  kinds.reserve(equals.size());
  for (auto& entry : equals) kinds.push_back(std::move(entry.second));
  if (!node.flag("sorted")) std::ranges::sort(kinds);
  std::vector<std::int64_t> firsts, counts, inverse(slices.extent(0));
  for (const std::vector<std::int64_t>& kind : kinds) {
    for (const std::int64_t index : kind) inverse[index] = std::ssize(firsts);
    firsts.push_back(kind[0]);
    counts.push_back(std::ssize(kind));
  }
  node.set(1, tracer.integers(firsts));
  node.set(2, tracer.integers(inverse));
  node.set(3, tracer.integers(counts));
  return x.gather(tracer.integers(firsts), axis);
}

Value reversed_sequences(Lowering& node) {
  const Value& x = node[0];
  const std::int64_t time = node.integer("time_axis");
  if (node.integer("batch_axis") == time) fail<ValueError>("'batch_axis' and 'time_axis' are the same");
  const Value steps = node.tracer().counting(x.extent(time)).unsqueeze(1 - time).with_trailing_axes(x.rank());
  const Value lengths = checked_lengths(node[1], x.extent(time))
                            .reshape({x.extent(1 - time)})
                            .unsqueeze(time)
                            .with_trailing_axes(x.rank());
  const Value sources = where(steps.with("Less", lengths), lengths - steps + -1, steps);
  return node.tracer().call("GatherElements", {x, sources.expand(x.shape())}, {{"axis", time}});
}

/// A single step, as a decoder writes, takes one pass over the cache.
Value written_into_cache(Lowering& node) {
  Tracer& tracer = node.tracer();
  const Value& cache = node[0];
  const Value& update = node[1];
  const std::int64_t axis = cache.axis(node.integer("axis"));
  const std::int64_t room = cache.extent(axis);
  const std::int64_t steps = update.extent(axis);
  if (axis == 0 || steps > room || update.shape() != cache.shape().with(axis, steps))
    fail<ShapeError>("an update of shape {} does not fit axis {} of a cache of shape {}", update.shape(), axis,
                     cache.shape());
  if (update.size() == 0) return cache;
  const Value given = node.has(2) ? node[2].as_indices().reshape({cache.extent(0)}) : tracer.integers({0}, {1});
  const bool wraps = node.text("mode") == "circular";
  const Value starts = wraps ? given : checked_lengths(given, room - steps);
  const auto along = [&](std::int64_t count) { return tracer.counting(count).with_trailing_axes(cache.rank() - axis); };
  Value places = starts.with_trailing_axes(cache.rank()) + along(steps);
  if (wraps) places = places.with("Mod", tracer.integers({room}, {}));
  if (steps == 1) return where(places.with("Equal", along(room)), update, cache);
  return tracer.call("ScatterElements", {cache, places.expand(update.shape()), update}, {{"axis", axis}});
}

}  // namespace

Value checked_lengths(const Value& lengths, std::int64_t steps) {
  const Value given = lengths.as_indices();
  const Value past_the_end = lengths.tracer->integers({steps + 1}, {});
  return lengths.tracer->counting(steps + 1).gather(where(given.with("Less", given.scalar(0)), past_the_end, given), 0);
}

Rules indexing_rules() {
  constexpr std::string_view reductions = "reduction=none|add|mul|max|min";
  return {
      {1, "Gather(data, indices; axis: int = 0) -> y",
       [](Lowering& node) { return node[0].gather(node[1], node.integer("axis")); }},
      {11, "GatherElements(data, indices; axis: int = 0) -> y", gathered_elements},
      {11, "GatherND(data, indices; batch_dims: int = 0) -> y", gathered_tuples},
      {9, "Scatter(data, indices, updates; axis: int = 0) -> y", scattered_elements},
      {11, "ScatterElements(data, indices, updates; axis: int = 0, reduction?: string) -> y", scattered_elements,
       reductions},
      {11, "ScatterND(data, indices, updates; reduction?: string) -> y", scattered_tuples, reductions},
      {24, "TensorScatter(cache, update, starts?; axis: int = -2, mode: string = 'linear') -> y", written_into_cache,
       "mode=linear|circular"},
      {9, "Compress(data, condition; axis?: int) -> y", compressed},
      {9, "NonZero(x) -> y", places_of_nonzeros},
      {11, "Unique(x; axis?: int, sorted: int = 1) -> y, indices, inverse_indices, counts", distinct},
      {10, "ReverseSequence(x, lengths; batch_axis: int = 1, time_axis: int = 0) -> y", reversed_sequences,
       "batch_axis=0|1 time_axis=0|1"},
  };
}

}  // namespace tenspan::detail::runner
