#include <span>
#include <tenspan/core/wrap.hpp>
#include <tenspan/onnx.hpp>

#include "onnx/transformers.hpp"

namespace bench {
namespace {

namespace ts = tenspan;

template <class T>
ts::NamedTensors named(const std::vector<Port<T>>& ports) {
  ts::NamedTensors tensors;
  for (const Port<T>& port : ports) tensors[port.name] = ts::wrap(port.data, ts::Shape(std::span(port.shape)));
  return tensors;
}

class Runner {
 public:
  explicit Runner(const std::filesystem::path& path) : session_(ts::onnx::Model::load(path)) {}

  void run(const TokenPorts& inputs, const Port<float>& output) { session_.run(named(inputs), named<float>({output})); }

 private:
  ts::onnx::Session session_;
};

class DecoderRunner {
 public:
  explicit DecoderRunner(const std::filesystem::path& path)
      : model_(ts::onnx::Model::load(path)), session_(model_), cache_(model_, ts::onnx::key_value_links(model_), 1) {}

  void reset() { cache_.reset(); }

  void run(const TokenPorts& inputs, const Port<float>& output) {
    cache_.step(session_, named(inputs), named<float>({output}));
  }

 private:
  ts::onnx::Model model_;
  ts::onnx::Session session_;
  ts::onnx::CarriedState cache_;
};

const Forms registration("Tenspan", transformer_forms<Runner, DecoderRunner>());

}  // namespace
}  // namespace bench
