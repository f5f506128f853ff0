// The first layer of BERT, as ONNX Runtime's optimiser and quantiser write it.

#include "fused.hpp"
#include "quantisation.hpp"

namespace tenspan::detail::runner {
namespace {

/// The inputs that both forms have in the same places.
enum EmbeddingInput : std::uint8_t {
  word_ids,
  segment_ids,
  word_table,
  place_table,
  segment_table,
  norm_weight,
  norm_bias,
  word_mask
};

/// `as_reals(input, elements)` gives what some of a table or a weight stands for.
Value normalised_embeddings(Lowering& node, const Value& given_places,
                            FunctionRef<Value(std::size_t, const Value&)> as_reals) {
  const Value& ids = node[word_ids];
  if (ids.rank() != 2) fail<ShapeError>("the ids have shape {}, not (batch, length)", ids.shape());
  const auto rows = [&](std::size_t table, const Value& indices) {
    return as_reals(table, node[table].gather(indices, 0));
  };
  const Value places = given_places.is_given() ? given_places : node.tracer().counting(ids.extent(1));
  Value sum = rows(word_table, ids) + rows(place_table, places);
  if (node.has(segment_ids)) sum = sum + rows(segment_table, node[segment_ids]);
  if (node.wants(1)) {
    const Value mask = node.has(word_mask) ? node[word_mask] : ids.scalar(0).expand(ids.shape());
    node.set(1, mask.with("Equal", mask.scalar(1)).cast(DType::int32).reduce("ReduceSum", {1}).squeeze(1));
  }
  node.set(2, sum);
  return RowNorm{sum.axis(-1), node.real("epsilon"), true}(sum, as_reals(norm_weight, node[norm_weight]),
                                                           as_reals(norm_bias, node[norm_bias]));
}

Value embedded_reals(Lowering& node) {
  constexpr std::size_t place_ids = 8;
  return normalised_embeddings(node, node[place_ids], [](std::size_t /*input*/, const Value& reals) { return reals; });
}

/// An input's scale comes six places after it, and its zero point eleven.
Value embedded_integers(Lowering& node) {
  return normalised_embeddings(node, {}, [&](std::size_t input, const Value& integers) {
    return Scaling(needed_input(node, input + 6), needed_input(node, input + 11)).dequantise(integers);
  });
}

const char* unless_embeddings_are_whole(const Node& node) {
  for (const std::size_t input : {word_table, place_table, norm_weight, norm_bias}) {
    if (!has_slot(node.inputs, input)) return "it lacks an embedding, 'gamma' or 'beta'";
  }
  return has_slot(node.inputs, segment_ids) != has_slot(node.inputs, segment_table)
             ? "only one of the segments' ids and embeddings"
             : nullptr;
}

}  // namespace

Rules embedding_rules() {
  return {
      {1,
       "com.microsoft.EmbedLayerNormalization(ids, segment_ids?, words?, positions?, segments?, gamma?, beta?, mask?, "
       "position_ids?; epsilon: float = 1e-12, mask_index_type: int = 1) -> y, mask_index, sum",
       embedded_reals, "mask_index_type=0|1", unless_embeddings_are_whole},
      {1,
       "com.microsoft.QEmbedLayerNormalization(words, segments?, word_table?, position_table?, segment_table?, gamma?, "
       "beta?, mask?, word_scale?, position_scale?, segment_scale?, gamma_scale?, beta_scale?, word_zero_point?, "
       "position_zero_point?, segment_zero_point?, gamma_zero_point?, beta_zero_point?; epsilon: float = 1e-12) -> y, "
       "lengths",
       embedded_integers, "", unless_embeddings_are_whole},
  };
}

}  // namespace tenspan::detail::runner
