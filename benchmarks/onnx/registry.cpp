#include <span>
#include <tenspan/core/wrap.hpp>
#include <tenspan/onnx.hpp>

#include "onnx/models.hpp"

namespace bench {
namespace {

namespace ts = tenspan;

ts::AnyTensor view(const Buffer& buffer) {
  const ts::Shape shape(std::span(buffer.shape()));
  if (buffer.operand().element == Element::int64) return ts::wrap(buffer.data<std::int64_t>(), shape);
  return ts::wrap(buffer.data(), shape);
}

class Runner {
 public:
  Runner(const Problem& problem, const std::string& compared)
      : model_(ts::onnx::Model::load(problem.file)), session_(model_) {
    for (std::size_t index = 0; index < problem.inputs.size(); ++index)
      inputs_[model_.inputs()[index].name] = view(problem.inputs[index]);
    outputs_ = session_.run(inputs_);
    ts::operators().resolve("Clone").call_into({outputs_.at(compared)}, view(problem.output));
    outputs_.at(compared) = view(problem.output);
  }

  void run() { session_.run(inputs_, outputs_); }

 private:
  ts::onnx::Model model_;
  ts::onnx::Session session_;
  ts::NamedTensors inputs_;
  ts::NamedTensors outputs_;
};

class BatchRunner {
 public:
  explicit BatchRunner(const Problem& problem) : model_(ts::onnx::Model::load(problem.file)), session_(model_) {
    for (std::int64_t batch = 1; batch <= largest_batch; ++batch) {
      ts::NamedTensors& named = inputs_.emplace_back();
      for (std::size_t index = 0; index < problem.inputs.size(); ++index) {
        const Extents shape = at_batch(problem.inputs[index].shape(), batch);
        named[model_.inputs()[index].name] = ts::wrap(problem.inputs[index].data(), ts::Shape(std::span(shape)));
      }
    }
  }

  void run(std::int64_t batch) { outputs_ = session_.run(inputs_[static_cast<std::size_t>(batch - 1)]); }

  void deliver(const std::string& compared, const Buffer& output) const {
    ts::operators().resolve("Clone").call_into({outputs_.at(compared)}, view(output));
  }

 private:
  ts::onnx::Model model_;
  ts::onnx::Session session_;
  std::vector<ts::NamedTensors> inputs_;
  ts::NamedTensors outputs_;
};

const Forms registration("Tenspan", model_forms<Runner, BatchRunner>());

}  // namespace
}  // namespace bench
