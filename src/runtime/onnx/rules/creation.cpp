#include <algorithm>
#include <cmath>
#include <map>

#include "../lowering.hpp"

namespace tenspan::detail::runner {
namespace {

Value stated_constant(Lowering& node) {
  if (node.node().tensor != nullptr) return node.tracer().constant(*node.node().tensor);
  const auto& [name, value] = *node.node().attributes.begin();
  const Shape shape = name.ends_with('s') ? Shape{value.reals().size()} : Shape{};
  if (name.starts_with("value_int")) return node.tracer().integers(value.integers(), shape);
  return node.tracer().reals(value.reals(), shape, DType::float32);
}

const char* unless_value_is_a_tensor(const Node& node) {
  return node.attributes.find("value") != nullptr && node.tensor == nullptr ? "a value that is no tensor" : nullptr;
}

const char* unless_one_value(const Node& node) {
  return node.attributes.end() - node.attributes.begin() != 1 ? "other than one value" : unless_value_is_a_tensor(node);
}

Value filled_shape(Lowering& node) {
  const auto& given = node.node().tensor;
  const Value filler = given != nullptr ? node.tracer().constant(*given) : node.tracer().reals({0}, {}, DType::float32);
  return filler.reshape({}).expand(node[0].integers());
}

Value stepped(Lowering& node) {
  const auto bound = [&](std::size_t input) -> Attribute {
    return is_real_float(node[0].dtype()) ? Attribute(node[input].real()) : Attribute(node[input].integer());
  };
  return node.tracer().call(
      "Range", {}, {{"start", bound(0)}, {"limit", bound(1)}, {"delta", bound(2)}, {"dtype", node[0].dtype()}});
}

Value eye_like(Lowering& node) {
  const Value& x = node[0];
  if (x.rank() != 2) fail<ShapeError>("the input has shape {}, not two axes", x.shape());
  return node.tracer().call("Eye", {},
                            {{"rows", x.extent(0)},
                             {"columns", x.extent(1)},
                             {"k", node.integer("k")},
                             {"dtype", node.dtype("dtype", x.dtype())}});
}

/// From opset 11, a negative index counts from the end.
Value one_hot(Lowering& node) {
  const std::int64_t axis = Axis(node.integer("axis")).resolve("axis", node[0].rank() + 1);
  const Value depth = node.tracer().integers({node[1].cast(DType::int64).integer()}, {});
  if (depth.integer() < 0) fail<ValueError>("the depth {} is negative", depth.integer());
  Value indices = node[0].cast(DType::int64).unsqueeze(axis);
  if (node.opset() >= 11) indices = where(indices.with("Less", indices.scalar(0)), indices + depth, indices);
  const Value classes = node.tracer().counting(depth.integer()).with_trailing_axes(indices.rank() - axis);
  const Value values = node[2].reshape({2});
  return where(indices.with("Equal", classes), values.at(0, 1), values.at(0, 0));
}

/// The column of the output for each run of tokens in a TfIdfVectorizer's pool.
std::map<std::vector<std::int64_t>, std::int64_t> columns_of_grams(const Lowering& node) {
  const std::vector<std::int64_t>& pool = node.attribute("pool_int64s").integers();
  const std::vector<std::int64_t>& starts = node.attribute("ngram_counts").integers();
  const std::vector<std::int64_t>& columns = node.attribute("ngram_indexes").integers();
  std::map<std::vector<std::int64_t>, std::int64_t> found;
  auto column = columns.begin();
  for (std::int64_t length = 1; length <= std::ssize(starts); ++length) {
    const std::int64_t end = length < std::ssize(starts) ? starts[length] : std::ssize(pool);
    for (std::int64_t first = starts[length - 1]; first + length <= end; first += length) {
      if (column == columns.end()) fail<ValueError>("the pool has more n-grams than there are indexes");
      found[{pool.begin() + first, pool.begin() + first + length}] = *column++;
    }
  }
  return found;
}

/// The column of each run of a row's tokens that is in the pool. A run's tokens are evenly apart.
std::vector<std::int64_t> grams_in_row(const Lowering& node, const std::vector<std::int64_t>& tokens,
                                       const std::map<std::vector<std::int64_t>, std::int64_t>& columns) {
  const std::int64_t count = std::ssize(tokens);
  const std::int64_t longest =
      std::min<std::int64_t>(node.integer("max_gram_length"), std::ssize(node.attribute("ngram_counts").integers()));
  std::vector<std::int64_t> hits, gram;
  for (std::int64_t skip = 0; skip <= std::min(node.integer("max_skip_count"), count); ++skip) {
    const std::int64_t shortest = std::max<std::int64_t>(node.integer("min_gram_length"), skip > 0 ? 2 : 1);
    for (std::int64_t first = 0; first < count; ++first, gram.clear()) {
      for (std::int64_t at = first; at < count && std::ssize(gram) < longest; at += skip + 1) {
        gram.push_back(tokens[at]);
        if (std::ssize(gram) >= shortest && columns.contains(gram)) hits.push_back(columns.at(gram));
      }
    }
  }
  return hits;
}

Value counted_grams(Lowering& node) {
  Tracer& tracer = node.tracer();
  if (node[0].rank() < 1 || node[0].rank() > 2)
    fail<ShapeError>("the input has shape {}, not (tokens,) or (batch, tokens)", node[0].shape());
  const Value rows = tracer.settle(node[0].rank() == 1 ? node[0].unsqueeze(0) : node[0]);
  const auto columns = columns_of_grams(node);
  const std::int64_t width = checked_add("indexes", std::ranges::max(node.attribute("ngram_indexes").integers()), 1);
  const Value blank = tracer.reals({0}, {}, DType::float32).expand({checked_multiply("output", rows.extent(0), width)});
  std::vector<std::int64_t> places;
  for (std::int64_t row = 0; row < rows.extent(0) && rows.size() > 0; ++row) {
    for (const std::int64_t column : grams_in_row(node, rows.at(0, row).integers(), columns))
      places.push_back(row * width + column);
  }
  Value counts =
      tracer
          .call("ScatterElements", {blank, tracer.integers(places), blank.scalar(1).expand(std::ssize(places))},
                {{"reduction", node.text("mode") == "IDF" ? "none" : "add"}})
          .reshape(node[0].shape().with(node[0].rank() - 1, width));
  if (node.text("mode") == "TF" || !node.has("weights")) return counts;
  const std::vector<double>& weights = node.attribute("weights").reals();
  return counts * tracer.reals(weights, std::ssize(weights), DType::float32);
}

const char* unless_pool_is_sound(const Node& node) {
  const std::vector<std::int64_t>& starts = node.attributes.at("ngram_counts").integers();
  const std::vector<std::int64_t>& columns = node.attributes.at("ngram_indexes").integers();
  const bool is_sound = !starts.empty() && !columns.empty() && std::ranges::is_sorted(starts) && starts[0] >= 0 &&
                        starts.back() <= std::ssize(node.attributes.at("pool_int64s").integers()) &&
                        std::ranges::min(columns) >= 0;
  return is_sound ? nullptr : "counts or indexes that do not fit its pool";
}

}  // namespace

Rules creation_rules() {
  return {
      {1,
       "Constant(; value?: string, value_float?: float, value_floats?: floats, value_int?: int, value_ints?: ints) -> "
       "y",
       stated_constant,
       {},
       unless_one_value},
      {9, "ConstantOfShape(shape; value?: string) -> y", filled_shape, {}, unless_value_is_a_tensor},
      {11, "Range(start, limit, delta) -> y", stepped},
      {9, "EyeLike(x; dtype?: int, k: int = 0) -> y", eye_like},
      {9, "OneHot(indices, depth, values; axis: int = -1) -> y", one_hot},
      {9,
       "TfIdfVectorizer(tokens; mode: string, min_gram_length: int, max_gram_length: int, max_skip_count: int, "
       "ngram_counts: ints, ngram_indexes: ints, pool_int64s: ints, weights?: floats) -> y",
       counted_grams, "mode=TF|IDF|TFIDF", unless_pool_is_sound},
  };
}

}  // namespace tenspan::detail::runner
