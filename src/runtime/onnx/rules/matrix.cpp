#include "layer.hpp"

namespace tenspan::detail::runner {
namespace {

bool suits_linear(const Lowering& node) {
  return node.is_weight(1) && node[1].rank() == 2 && node[1].size() > 0 && node[0].rank() > 0 &&
         is_real_float(node[0].dtype());
}

Value matrix_product(Lowering& node) {
  if (!suits_linear(node)) return node.tracer().call("MatMul", {node[0], node[1]});
  const auto weights = [&] { return std::pair(node[1].swap(0, 1), Value()); };
  return run_layer(node, {"Linear", {}, 1, weights, {node[0].rank(), node[0].rank() - 1, node[1].extent(1)}});
}

Value general_product(Lowering& node) {
  if (node[0].rank() != 2 || node[1].rank() != 2)
    fail<ShapeError>("the shapes {} and {} are not both of matrices", node[0].shape(), node[1].shape());
  const Value a = node.flag("transA") ? node[0].swap(0, 1) : node[0];
  const Value b = node.flag("transB") ? node[1].swap(0, 1) : node[1];
  const std::int64_t columns = b.extent(1);
  const bool adds = node.has(2) && node.real("beta") != 0;
  const bool adds_a_row = node[2].rank() < 2 || node[2].extent(0) == 1;
  const bool scales = node.real("alpha") != 1 || (adds && node.real("beta") != 1);
  const DType dtype = a.dtype();
  const DType working = !scales ? dtype : is_real_float(dtype) ? working_type(dtype) : DType::float64;
  if (working == dtype && suits_linear(node) && !node.flag("transA") && node.is_weight(2) && adds_a_row) {
    const auto weights = [&] {
      return std::pair(b.swap(0, 1) * node.real("alpha"),
                       adds ? node[2].expand({1, columns}).at(0, 0) * node.real("beta") : Value());
    };
    return run_layer(node, {"Linear", {}, 1, weights, {2, 1, columns}});
  }
  const Value scaled =
      node.tracer().call("MatMul", {a.cast(working), scales ? b.cast(working) : b}) * node.real("alpha");
  return (adds ? scaled + (node[2].cast(working) * node.real("beta")).expand(scaled.shape()) : scaled).cast(dtype);
}

/// With `transBatch`, the first axis is the last but one.
Value fused_operand(const Lowering& node, std::size_t input, std::string_view side) {
  Value x = node[input];
  if (node.flag(fill_in("transBatch{}", side))) x = x.move(0, -2);
  return node.flag(fill_in("trans{}", side)) && x.rank() > 1 ? x.swap(-2, -1) : x;
}

Value scaled_product(Lowering& node) {
  return node.tracer().call("MatMul", {fused_operand(node, 0, "A"), fused_operand(node, 1, "B")}) * node.real("alpha");
}

}  // namespace

// Opset 6 asks for `broadcast` before it broadcasts Gemm's bias, but exporters of its day left that out.
Rules matrix_rules() {
  return {
      {1, "MatMul(a, b) -> y", matrix_product},
      {6, "Gemm(a, b, c?; alpha: float = 1, beta: float = 1, transA: int = 0, transB: int = 0, broadcast?: int) -> y",
       general_product, "broadcast<7"},
      {12, "Einsum(inputs...; equation: string) -> y",
       [](Lowering& node) { return node.tracer().call("Einsum", node.all(), node.node().attributes); }},
      {11, "Det(x) -> y",
       [](Lowering& node) {
         return node[0].cast(working_type(node[0].dtype())).apply("LinalgDet").cast(node[0].dtype());
       }},
      {1,
       "com.microsoft.FusedMatMul(a, b; alpha: float = 1, transA: int = 0, transB: int = 0, transBatchA: int = 0, "
       "transBatchB: int = 0) -> y",
       scaled_product},
  };
}

}  // namespace tenspan::detail::runner
