#pragma once

// The work of the transformers' rows, for any library. transformer_models.py exports the models.

#include <array>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "support/contender.hpp"

namespace bench {

struct TransformerCase {
  std::string name;
  std::string file;
  /// Rounding to 8 bits turns the least difference into a whole step, which later layers spread.
  double tolerance;
};

inline const std::vector<TransformerCase> encoder_cases{{"Encoder", "encoder", 1e-3},
                                                        {"Encoder int8", "encoder_int8", 0.3}};
inline const std::vector<TransformerCase> decoder_cases{{"Decoder", "decoder", 1e-3},
                                                        {"Decoder 4-bit", "decoder_q4", 1e-3},
                                                        {"Decoder 4-bit, int8 inputs", "decoder_q4_int8", 0.7}};

/// One call of the encoder's row is a run at each of these.
inline constexpr std::array<std::int64_t, 16> encoder_lengths{23,  128, 9,  64, 41, 200, 17, 96,
                                                              256, 12,  53, 30, 77, 150, 35, 110};
inline constexpr std::int64_t longest_encoding = 256;
inline constexpr std::int64_t encoder_width = 384;
inline constexpr std::int64_t prompt_length = 128;
inline constexpr std::int64_t decoded_tokens = 256;
inline constexpr std::int64_t vocabulary = 49152;

/// Null if the models have not been exported.
inline const char* exported_models() { return std::getenv("TENSPAN_BENCH_MODELS"); }

/// One of a run's inputs or outputs.
template <class T>
struct Port {
  const char* name;
  T* data;
  Extents shape;
};

using TokenPorts = std::vector<Port<std::int64_t>>;

/// `Runner(path)` loads a model, and its `run(inputs, output)` runs it.
template <class Runner>
Trial encoder_trial(const std::filesystem::path& path, const Problem& problem) {
  return timed([&problem, runner = std::make_shared<Runner>(path),
                mask = std::vector<std::int64_t>(longest_encoding, 1),
                states = std::vector<float>(longest_encoding * encoder_width)]() mutable {
    for (const std::int64_t length : encoder_lengths) {
      float* const output = length == encoder_lengths.back() ? problem.output.data() : states.data();
      runner->run({{"input_ids", problem.inputs[0].data<std::int64_t>(), {1, length}},
                   {"attention_mask", mask.data(), {1, length}}},
                  {"last_hidden_state", output, {1, length, encoder_width}});
    }
  });
}

/// Feeds a decoder the problem's tokens, not those that it picks, so that every library does the same work. This
/// `Runner` carries the cache from one run to the next, until `reset()`.
template <class Runner>
class Decoding {
 public:
  Decoding(const std::filesystem::path& path, const Problem& problem)
      : runner_(path), tokens_(problem.inputs[0].data<std::int64_t>()) {
    std::iota(positions_.begin(), positions_.end(), 0);
  }

  void read_prompt(float* logits) {
    runner_.reset();
    past_ = 0;
    feed(prompt_length, logits);
  }

  /// Does nothing if the cache holds just the prompt.
  void rewind() {
    if (past_ != prompt_length) read_prompt(std::vector<float>(prompt_length * vocabulary).data());
  }

  void decode(float* logits) {
    rewind();
    for (std::int64_t token = 0; token < decoded_tokens; ++token) feed(1, logits);
  }

 private:
  void feed(std::int64_t count, float* logits) {
    runner_.run({{"input_ids", tokens_ + past_, {1, count}},
                 {"attention_mask", mask_.data(), {1, past_ + count}},
                 {"position_ids", positions_.data() + past_, {1, count}}},
                {"logits", logits, {1, count, vocabulary}});
    past_ += count;
  }

  Runner runner_;
  std::int64_t* tokens_;
  std::vector<std::int64_t> mask_ = std::vector<std::int64_t>(prompt_length + decoded_tokens, 1);
  std::vector<std::int64_t> positions_ = mask_;
  std::int64_t past_ = 0;
};

template <class Runner>
Trial prompt_trial(const std::filesystem::path& path, const Problem& problem) {
  const auto decoding = std::make_shared<Decoding<Runner>>(path, problem);
  return timed([decoding, &problem] { decoding->read_prompt(problem.output.data()); });
}

/// A call is longer than a stretch, so the prompt is always read before the clock starts.
template <class Runner>
Trial tokens_trial(const std::filesystem::path& path, const Problem& problem) {
  const auto decoding = std::make_shared<Decoding<Runner>>(path, problem);
  Trial trial = timed([decoding, &problem] { decoding->decode(problem.output.data()); });
  trial.enter = [decoding] { decoding->rewind(); };
  return trial;
}

template <class EncoderRunner, class DecoderRunner>
std::vector<Form> transformer_forms() {
  std::vector<Form> forms;
  const auto add = [&](const std::string& verb, const TransformerCase& model, auto trial) {
    forms.push_back({verb + " " + model.name, [&model, trial](const Problem& problem) {
                       return trial(std::filesystem::path(exported_models()) / (model.file + ".onnx"), problem);
                     }});
  };
  for (const TransformerCase& model : encoder_cases) add("encode", model, &encoder_trial<EncoderRunner>);
  for (const TransformerCase& model : decoder_cases) {
    add("prompt", model, &prompt_trial<DecoderRunner>);
    add("decode", model, &tokens_trial<DecoderRunner>);
  }
  return forms;
}

}  // namespace bench
