#include <utility>

#include "libraries/onnxruntime_session.hpp"
#include "onnx/transformers.hpp"

namespace bench {
namespace {

template <class T>
Ort::Value view(T* data, const Extents& shape) {
  const auto count = static_cast<std::size_t>(Operand{shape}.size());
  return Ort::Value::CreateTensor(onnx_host(), data, count, shape.data(), shape.size());
}

class Runner {
 public:
  explicit Runner(const std::filesystem::path& path) : session(open_onnx_session(path.c_str())), binding(session) {}

  void run(const TokenPorts& inputs, const Port<float>& output) {
    for (const auto& input : inputs) binding.BindInput(input.name, view(input.data, input.shape));
    binding.BindOutput(output.name, view(output.data, output.shape));
    session.Run(options_, binding);
  }

  Ort::Session session;
  Ort::IoBinding binding;

 private:
  Ort::RunOptions options_;
};

/// Each part of the cache has two buffers, which take turns as the past and the present. Nothing is copied between
/// runs, and nothing is allocated for it.
class DecoderRunner {
 public:
  explicit DecoderRunner(const std::filesystem::path& path) : runner_(path) {
    const std::string prefix = "past_key_values";
    const std::vector<std::string> names = runner_.session.GetInputNames();
    for (std::size_t index = 0; index < names.size(); ++index) {
      if (!names[index].starts_with(prefix)) continue;
      const Extents shape = runner_.session.GetInputTypeInfo(index).GetTensorTypeAndShapeInfo().GetShape();
      const std::vector<float> room(static_cast<std::size_t>(shape[1] * (prompt_length + decoded_tokens) * shape[3]));
      cache_.push_back({names[index], "present" + names[index].substr(prefix.size()), shape[1], shape[3], room, room});
    }
  }

  void reset() { length_ = 0; }

  void run(const TokenPorts& inputs, const Port<float>& output) {
    const std::int64_t past = std::exchange(length_, length_ + output.shape[1]);
    for (Part& part : cache_) {
      part.past.swap(part.present);
      runner_.binding.BindInput(part.input.c_str(), view(part.past.data(), {1, part.heads, past, part.width}));
      runner_.binding.BindOutput(part.output.c_str(), view(part.present.data(), {1, part.heads, length_, part.width}));
    }
    runner_.run(inputs, output);
  }

 private:
  struct Part {
    std::string input;
    std::string output;
    std::int64_t heads;
    std::int64_t width;
    std::vector<float> past;
    std::vector<float> present;
  };

  Runner runner_;
  std::vector<Part> cache_;
  std::int64_t length_ = 0;
};

const Forms registration("ONNX Runtime", transformer_forms<Runner, DecoderRunner>());

}  // namespace
}  // namespace bench
