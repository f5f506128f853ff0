// Reading and linking, which are all that sees a file's bytes. Linking the operators too would take minutes.

#include <cstdint>
#include <cstdlib>
#include <set>

#include "../../src/runtime/onnx/external_data.cpp"  // NOLINT
#include "../../src/runtime/onnx/graph.cpp"          // NOLINT
#include "../../src/runtime/onnx/link.cpp"           // NOLINT
#include "../../src/runtime/onnx/narrow_types.cpp"   // NOLINT
#include "../../src/runtime/onnx/read_model.cpp"     // NOLINT
#include "../../src/runtime/onnx/read_tensor.cpp"    // NOLINT

namespace {

using namespace tenspan::detail::runner;

/// Every value must be made before it is read, and only once.
void check_order(const Graph& graph, std::set<Slot> known) {
  const auto make = [&](Slot slot) { slot == left_out || known.insert(slot).second ? void() : std::abort(); };
  const auto read = [&](Slot slot) { known.contains(slot) ? void() : std::abort(); };
  for (const auto& initializer : graph.initializers) make(initializer.slot);
  std::ranges::for_each(graph.inputs, make);
  for (const Node& node : graph.nodes) {
    std::ranges::for_each(node.reads(), read);
    for (const auto& inner : node.graphs)
      check_order(*inner.second, {inner.second->captures.begin(), inner.second->captures.end()});
    std::ranges::for_each(node.outputs, make);
  }
  std::ranges::for_each(graph.outputs, read);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) {
  try {
    Problems problems;
    const StoredModel stored = read_model({reinterpret_cast<const char*>(bytes), count}, ExternalData({}), problems);
    check_order(*tenspan::detail::runner::link(stored, problems).graph, {});
  } catch (const tenspan::Error&) {
    return 0;
  }
  return 0;
}
