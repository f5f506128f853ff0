// Sequences and optionals. They exist only while a run is traced, and hold values without copying their elements.
//
// A sequence never changes, so adding to its end must not copy it. Its `items` are therefore trees, as the digits of a
// binary number are: each is a tensor or a pair of equal trees, and is larger than the next.

#include "collections.hpp"

#include <algorithm>

namespace tenspan::detail::runner {
namespace {

Value collected(Tracer& tracer, Collection collection) {
  Value value;
  value.tracer = &tracer;
  value.charge = tracer.charge(collection.items.size() * sizeof(Value));
  value.collection = std::make_shared<const Collection>(std::move(collection));
  return value;
}

const std::vector<Value>& trees_of(const Value& sequence) {
  if (sequence.collection == nullptr || sequence.collection->is_optional)
    fail<TypeError>("an input is a tensor or an optional, where a sequence is needed");
  return sequence.collection->items;
}

std::int64_t leaves_in(const Value& tree) {
  return tree.collection != nullptr ? 2 * leaves_in(tree.collection->items[0]) : 1;
}

const Value& leaf_at(const std::vector<Value>& trees, std::int64_t position) {
  auto tree = trees.begin();
  for (; position >= leaves_in(*tree); ++tree) position -= leaves_in(*tree);
  return tree->collection != nullptr ? leaf_at(tree->collection->items, position) : *tree;
}

void list_leaves(const std::vector<Value>& trees, std::vector<Value>& leaves) {
  for (const Value& tree : trees)
    tree.collection != nullptr ? list_leaves(tree.collection->items, leaves) : leaves.push_back(tree);
}

void add_leaf(std::vector<Value>& trees, const Value& leaf) {
  if (as_tensor(leaf).dtype() != (trees.empty() ? leaf : leaf_at(trees, 0)).dtype())
    fail<TypeError>("a sequence of {} cannot take a tensor of {}", leaf_at(trees, 0).dtype(), leaf.dtype());
  Value tree = leaf;
  for (; !trees.empty() && leaves_in(trees.back()) == leaves_in(tree); trees.pop_back())
    tree = collected(*leaf.tracer, {false, {trees.back(), tree}});
  trees.push_back(std::move(tree));
}

void drop_last_leaf(std::vector<Value>& trees) {
  while (const std::shared_ptr<const Collection> halves = trees.back().collection) {
    trees.back() = halves->items[0];
    trees.push_back(halves->items[1]);
  }
  trees.pop_back();
}

std::int64_t sequence_length(const Value& sequence) {
  std::int64_t length = 0;
  for (const Value& tree : trees_of(sequence)) length += leaves_in(tree);
  return length;
}

/// A position in the node's sequence, up to `last`, which is also the default. It may count from the end.
std::int64_t position_given_by(const Lowering& node, std::size_t input, std::int64_t last) {
  const std::int64_t length = sequence_length(node[0]);
  const std::int64_t given = node.has(input) ? as_tensor(node[input]).integer() : last;
  if (given < -length || given > last) fail<IndexError>("a sequence of {} has no position {}", length, given);
  return given < 0 ? given + length : given;
}

Value sequence_item(Lowering& node) {
  return leaf_at(trees_of(node[0]), position_given_by(node, 1, sequence_length(node[0]) - 1));
}

Value with_item_inserted(Lowering& node) {
  const std::int64_t length = sequence_length(node[0]);
  const std::int64_t position = position_given_by(node, 2, length);
  if (position == length) {
    std::vector<Value> trees = trees_of(node[0]);
    add_leaf(trees, node[1]);
    return collected(node.tracer(), {false, std::move(trees)});
  }
  std::vector<Value> items = items_of(node[0]);
  items.insert(items.begin() + position, node[1]);
  return sequence_of(node.tracer(), items);
}

Value with_item_erased(Lowering& node) {
  const std::int64_t last = sequence_length(node[0]) - 1;
  const std::int64_t position = position_given_by(node, 1, last);
  if (position == last) {
    std::vector<Value> trees = trees_of(node[0]);
    drop_last_leaf(trees);
    return collected(node.tracer(), {false, std::move(trees)});
  }
  std::vector<Value> items = items_of(node[0]);
  items.erase(items.begin() + position);
  return sequence_of(node.tracer(), items);
}

/// One number is the length of every part but the last.
std::vector<std::int64_t> lengths_of_parts(const Lowering& node, std::int64_t extent) {
  if (node.has(1) && node[1].rank() > 0) return node[1].integers();
  const std::int64_t length = node.has(1) ? node[1].integer() : 1;
  if (length < 1) fail<ValueError>("the parts cannot have the length {}", length);
  if (divide_up(extent, length) > most_records)
    fail<ValueError>("an extent of {} makes more than {} parts", extent, most_records);
  std::vector<std::int64_t> lengths(extent / length, length);
  if (extent % length != 0) lengths.push_back(extent % length);
  return lengths;
}

Value split_into_sequence(Lowering& node) {
  const std::int64_t axis = node[0].axis(node.integer("axis"));
  const std::int64_t extent = node[0].extent(axis);
  std::vector<Value> trees;
  std::int64_t start = 0;
  for (const std::int64_t length : lengths_of_parts(node, extent)) {
    if (length < 0 || length > extent - start) fail<ShapeError>("the lengths do not add up to the extent {}", extent);
    const Value part = node[0].slice(axis, start, start + length);
    add_leaf(trees, node.has(1) || node.flag("keepdims") ? part : part.squeeze(axis));
    start += length;
  }
  if (start != extent) fail<ShapeError>("the lengths do not add up to the extent {}", extent);
  return collected(node.tracer(), {false, std::move(trees)});
}

Value joined_sequence(Lowering& node) {
  std::vector<Value> items = items_of(node[0]);
  if (items.empty()) fail<ValueError>("the sequence is empty");
  for (Value& item : items) item = node.flag("new_axis") ? item.unsqueeze(node.integer("axis")) : item;
  return concatenate(items, node.integer("axis"));
}

bool is_an_optional(const Value& value) { return value.collection != nullptr && value.collection->is_optional; }

Value made_optional(Lowering& node) {
  if (is_an_optional(node[0])) fail<TypeError>("the input is an optional already");
  return collected(node.tracer(), {true, node.has(0) ? node.all() : std::vector<Value>()});
}

/// A tensor or a sequence counts as an optional that holds it.
Value whether_optional_holds(Lowering& node) {
  const bool holds = is_an_optional(node[0]) ? !node[0].collection->items.empty() : node.has(0);
  return node.tracer().integers({holds ? 1 : 0}, {}).cast(DType::boolean);
}

Value element_of_optional(Lowering& node) {
  if (!is_an_optional(node[0])) return node[0];
  if (node[0].collection->items.empty()) fail<ValueError>("the optional is empty");
  return node[0].collection->items[0];
}

/// A folded constant can only be a tensor.
Rule making_collection(Rule rule) {
  rule.never_folds = true;
  return rule;
}

}  // namespace

Value as_tensor(const Value& value) {
  if (value.collection != nullptr) fail<TypeError>("a value is a sequence or an optional, where a tensor is needed");
  return value;
}

Value sequence_of(Tracer& tracer, const std::vector<Value>& items) {
  std::vector<Value> trees;
  for (const Value& item : items) add_leaf(trees, item);
  return collected(tracer, {false, std::move(trees)});
}

std::vector<Value> items_of(const Value& sequence) {
  std::vector<Value> items;
  list_leaves(trees_of(sequence), items);
  return items;
}

Rules collection_rules() {
  return {
      making_collection({11, "SequenceEmpty(; dtype?: int) -> sequence",
                         [](Lowering& node) { return sequence_of(node.tracer(), {}); }}),
      making_collection({11, "SequenceConstruct(items...) -> sequence",
                         [](Lowering& node) { return sequence_of(node.tracer(), node.all()); }}),
      making_collection(
          {11, "SplitToSequence(x, split?; axis: int = 0, keepdims: int = 1) -> sequence", split_into_sequence}),
      making_collection(taking_collections({15, "Optional(x?; type?: string) -> optional", made_optional})),
      taking_collections({11, "SequenceAt(sequence, position) -> item", sequence_item}),
      taking_collections({11, "SequenceInsert(sequence, item, position?) -> longer", with_item_inserted}),
      taking_collections({11, "SequenceErase(sequence, position?) -> shorter", with_item_erased}),
      taking_collections({11, "SequenceLength(sequence) -> length",
                          [](Lowering& node) { return node.tracer().integers({sequence_length(node[0])}, {}); }}),
      taking_collections({11, "ConcatFromSequence(sequence; axis: int, new_axis: int = 0) -> y", joined_sequence}),
      taking_collections({15, "OptionalHasElement(optional?) -> y", whether_optional_holds}),
      taking_collections({15, "OptionalGetElement(optional) -> y", element_of_optional}),
  };
}

}  // namespace tenspan::detail::runner
