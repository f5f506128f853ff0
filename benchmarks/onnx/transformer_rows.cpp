// There are no rows unless the models have been exported.

#include <utility>

#include "onnx/transformers.hpp"

namespace bench {
namespace {

Work transformer_work(const TransformerCase& model, const std::string& verb, const std::string& title,
                      std::int64_t tokens, Extents output) {
  Work work{verb + " " + model.name,
            model.name + ", " + title,
            {{{1, tokens}, Element::int64}},
            {std::move(output)},
            model.tolerance};
  work.has_limit = false;
  work.arrange = [](const Problem& problem) {
    // They are spread over the smaller vocabulary, as the embeddings of real text would be.
    const Buffer& ids = problem.inputs[0];
    for (std::int64_t index = 0; index < ids.size(); ++index) ids.data<std::int64_t>()[index] = index * 7919 % 30000;
  };
  return work;
}

const bool registration = [] {
  if (exported_models() == nullptr) return false;
  for (const TransformerCase& model : encoder_cases) {
    all_rows().push_back({"large_models", model.name, "yardstick",
                          transformer_work(model, "encode", "16 lengths from 9 to 256", longest_encoding,
                                           {1, encoder_lengths.back(), encoder_width})});
  }
  for (const TransformerCase& model : decoder_cases) {
    all_rows().push_back(
        {"decoder", model.name + ", prompt", "yardstick",
         transformer_work(model, "prompt", "a prompt of 128", prompt_length, {1, prompt_length, vocabulary})});
    all_rows().push_back(
        {"decoder", model.name + ", tokens", "yardstick",
         transformer_work(model, "decode", "256 more tokens", prompt_length + decoded_tokens, {1, 1, vocabulary})});
  }
  return true;
}();

}  // namespace
}  // namespace bench
