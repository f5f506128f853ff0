#include <chrono>
#include <tenspan/autodiff.hpp>
#include <tenspan/onnx.hpp>
#include <tenspan/onnx/group.hpp>
#include <tenspan/random.hpp>
#include <tenspan/runtime.hpp>
#include <tenspan/runtime/variable.hpp>
#include <tenspan/tenspan.hpp>
namespace ts = tenspan;

using Kernel = void (*)(ts::OperatorContext&);

void operators(ts::AnyTensor weights, ts::AnyTensor gradient, ts::AnyTensor next_gradient) {
  // sample docs/operators.md 1
  // sample docs/operators.md 2
  // sample docs/operators.md 3
}

void own_operators(ts::Registry& registry, Kernel gate, Kernel gate_backward, Kernel gate_csr, Kernel my_matmul) {
  // sample docs/operator-libraries.md 1
  // sample docs/operator-libraries.md 2
  // sample docs/operator-libraries.md 4
}

// sample docs/operator-libraries.md 3

void carried_state(ts::onnx::Model model, ts::onnx::Session& session, ts::NamedTensors observations,
                   std::int64_t agents) {
  // sample docs/onnx.md 2
}

void cache(ts::onnx::Model model, ts::onnx::Session& session, ts::Tensor<std::int64_t> ids,
           ts::Tensor<std::int64_t> mask, ts::Tensor<std::int64_t> positions) {
  // sample docs/onnx.md 3
}

void server(ts::onnx::Model model, ts::NamedTensors inputs) {
  // sample docs/onnx.md 4
}

void on_a_gpu(ts::onnx::Model model, ts::NamedTensors inputs) {
  // sample docs/onnx.md 5
}

void fine_tuning(ts::onnx::Model model, ts::onnx::Session& session, ts::Tensor<float> image,
                 ts::Tensor<std::int64_t> label) {
  // sample docs/onnx.md 6
}

void groups(ts::OperatorLibrary& library) {
  // sample docs/onnx.md 7
}
