#include "libraries/onnxruntime.hpp"

namespace bench {
namespace {

const Node::Attribute drop_axes{"keepdims", 0};

auto single(const Node& node) { return onnx_graph({node}); }

auto sum(const Extents& axes) {
  return onnx_graph(
      {Node{"Constant", {}, {{"value_ints", axes}}, "axes"}, Node{"ReduceSum", {"a", "axes"}, {drop_axes}}});
}

const std::vector<Node> multiply_add{Node{"Mul", {"a", "b"}, {}, "product"}, Node{"Add", {"product", "c"}}};
const std::vector<Node> cumsum{Node{"Constant", {}, {{"value_int", 0}}, "axis"}, Node{"CumSum", {"a", "axis"}}};

const std::vector<Form> forms{
    {"add_new", onnx_graph_with_new_result({Node{"Add", {"a", "b"}}})},
    {"exp", single({"Exp", {"a"}})},
    {"tanh", single({"Tanh", {"a"}})},
    {"log", single({"Log", {"a"}})},
    {"sigmoid", single({"Sigmoid", {"a"}})},
    {"erf", single({"Erf", {"a"}})},
    {"multiply_add_new", onnx_graph_with_new_result(multiply_add)},
    {"multiply_add", onnx_graph(multiply_add)},
    {"add_row", single({"Add", {"a", "b"}})},
    {"sum_axis_0", sum({0})},
    {"sum_axis_1", sum({1})},
    {"sum_all", sum({0, 1})},
    {"max_axis_1", single({"ReduceMax", {"a"}, {{"axes", Extents{1}}, drop_axes}})},
    {"argmax_axis_1", single({"ArgMax", {"a"}, {{"axis", 1}, drop_axes}})},
    {"transpose", single({"Transpose", {"a"}, {{"perm", Extents{1, 0}}}})},
    {"channels_first", single({"Transpose", {"a"}, {{"perm", Extents{0, 3, 1, 2}}}})},
    {"softmax", single({"Softmax", {"a"}})},
    {"cumsum", onnx_graph(cumsum)},
    {"matmul", single({"MatMul", {"a", "b"}})},
    {"matmul_double", single({"MatMul", {"a", "b"}})},
    {"matrix_vector", single({"MatMul", {"a", "b"}})},
};

const Forms registration("ONNX Runtime", forms);

}  // namespace
}  // namespace bench
