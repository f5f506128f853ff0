#include "libraries/onnxruntime_session.hpp"
#include "onnx/models.hpp"

namespace bench {
namespace {

class Runner {
 public:
  Runner(const Problem& problem, const std::string& compared)
      : session_(open_onnx_session(problem.file.c_str())), binding_(session_) {
    const std::vector<std::string> inputs = session_.GetInputNames();
    for (std::size_t index = 0; index < inputs.size(); ++index)
      binding_.BindInput(inputs[index].c_str(), onnx_view(problem.inputs[index]));
    // A binding keeps the outputs that its first run allocates, and later runs write over them.
    for (const std::string& name : session_.GetOutputNames()) binding_.BindOutput(name.c_str(), onnx_host());
    binding_.BindOutput(compared.c_str(), onnx_view(problem.output));
    run();
  }

  void run() { session_.Run(options_, binding_); }

 private:
  Ort::RunOptions options_;
  Ort::Session session_;
  Ort::IoBinding binding_;
};

std::vector<const char*> texts_of(const std::vector<std::string>& names) {
  std::vector<const char*> texts;
  texts.reserve(names.size());
  for (const std::string& name : names) texts.push_back(name.c_str());
  return texts;
}

class BatchRunner {
 public:
  explicit BatchRunner(const Problem& problem) : session_(open_onnx_session(problem.file.c_str())) {
    for (std::int64_t batch = 1; batch <= largest_batch; ++batch) {
      std::vector<Ort::Value>& values = inputs_.emplace_back();
      for (const Buffer& input : problem.inputs) {
        const Extents shape = at_batch(input.shape(), batch);
        values.push_back(Ort::Value::CreateTensor(onnx_host(), input.data<void>(), input.bytes(), shape.data(),
                                                  shape.size(), ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT));
      }
    }
  }

  void run(std::int64_t batch) {
    outputs_ = session_.Run(options_, input_texts_.data(), inputs_[static_cast<std::size_t>(batch - 1)].data(),
                            input_texts_.size(), output_texts_.data(), output_texts_.size());
  }

  void deliver(const std::string& compared, const Buffer& output) const {
    const auto index = static_cast<std::size_t>(std::ranges::find(output_names_, compared) - output_names_.begin());
    std::memcpy(output.data<void>(), outputs_.at(index).GetTensorRawData(), output.bytes());
  }

 private:
  Ort::RunOptions options_;
  Ort::Session session_;
  std::vector<std::string> input_names_ = session_.GetInputNames();
  std::vector<std::string> output_names_ = session_.GetOutputNames();
  std::vector<const char*> input_texts_ = texts_of(input_names_);
  std::vector<const char*> output_texts_ = texts_of(output_names_);
  std::vector<std::vector<Ort::Value>> inputs_;
  std::vector<Ort::Value> outputs_;
};

const Forms registration("ONNX Runtime", model_forms<Runner, BatchRunner>());

}  // namespace
}  // namespace bench
