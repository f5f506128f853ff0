// Continues a prompt with a decoder's likeliest tokens. The model has the inputs that Optimum exports.
//
//   generate_tokens decoder.onnx COUNT TOKEN...

#include <cstdint>
#include <iostream>
#include <string>
#include <tenspan/onnx.hpp>
#include <tenspan/tenspan.hpp>
#include <vector>

namespace ts = tenspan;

namespace {

/// The inputs for some new tokens, after `seen` earlier ones.
ts::NamedTensors inputs_for(const std::vector<std::int64_t>& fresh, std::int64_t seen) {
  const std::int64_t total = seen + std::ssize(fresh);
  return {{"input_ids", ts::tensor<std::int64_t>({1, std::ssize(fresh)}, fresh)},
          {"attention_mask", ts::ones<std::int64_t>({1, total})},
          {"position_ids", ts::arange<std::int64_t>(seen, total).unsqueeze(0)}};
}

}  // namespace

int main(int count, char** arguments) try {
  if (count < 4) {
    std::cerr << "usage: generate_tokens decoder.onnx COUNT TOKEN...\n";
    return 2;
  }
  std::vector<std::int64_t> fresh;
  for (int index = 3; index < count; ++index) fresh.push_back(std::stoll(arguments[index]));

  const auto model = ts::onnx::Model::load(arguments[1]);
  ts::onnx::Session session(model);
  ts::onnx::CarriedState cache(model, ts::onnx::key_value_links(model), 1);
  std::int64_t seen = 0;
  for (std::int64_t left = std::stoll(arguments[2]); left > 0; --left) {
    const auto logits = cache.step(session, inputs_for(fresh, seen)).at("logits").as<float>();
    seen += std::ssize(fresh);
    fresh = {ts::argmax(logits.slice(0, -1)).item()};
    std::cout << fresh[0] << (left > 1 ? ' ' : '\n') << std::flush;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
