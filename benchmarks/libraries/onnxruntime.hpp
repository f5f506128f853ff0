#pragma once

#include <functional>
#include <vector>

#include "libraries/onnx_model.hpp"
#include "support/contender.hpp"

namespace bench {

/// Times a graph whose inputs and output are bound to the problem's buffers once, beforehand.
std::function<Trial(const Problem&)> onnx_graph(const std::vector<Node>& nodes);

/// The same with a new result on each run, from the session's own arena.
std::function<Trial(const Problem&)> onnx_graph_with_new_result(const std::vector<Node>& nodes);

}  // namespace bench
