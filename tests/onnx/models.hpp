#pragma once

#include <span>
#include <string>

#include "onnx/encoding.hpp"
#include "runtime/any.hpp"
#include "tenspan/onnx.hpp"

namespace tenspan_test {

/// present = [past, x], and sums = present @ ones, for a batch of two.
inline const std::string appending = [] {
  using namespace encoded;
  return input("x", {2, 1}) + input("past", {2, -1}) +
         node("Concat", {"past", "x"}, {"present"}, integer_attribute("axis", 1)) +
         node("Transpose", {"present"}, {"turned"}) + node("Shape", {"turned"}, {"shape"}) +
         node("ConstantOfShape", {"shape"}, {"zeros"}) + node("Exp", {"zeros"}, {"ones"}) +
         node("MatMul", {"present", "ones"}, {"twice"}) + weight("halves", {2, 1}, {0.5, 0.5}) +
         node("MatMul", {"twice", "halves"}, {"sums"}) + output("sums") + output("present");
}();

inline ts::onnx::Model model_of(const std::string& graph, const ts::onnx::LoadOptions& options = {}) {
  const std::string bytes = encoded::model(graph);
  return ts::onnx::Model::from_bytes(std::as_bytes(std::span(bytes)), options);
}

/// The operators of the nodes that ran since it was last asked, in alphabetical order.
inline std::vector<std::string> types_that_ran(ts::onnx::Session& session) {
  std::vector<std::string> types;
  for (const ts::onnx::NodeProfile& node : session.take_profile()) types.push_back(node.type);
  std::ranges::sort(types);
  return types;
}

}  // namespace tenspan_test
