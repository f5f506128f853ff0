// The models are among the real files, or are exported by scripts/bench, so there are no rows without those.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <numbers>
#include <span>

#include "onnx/models.hpp"

namespace bench {
namespace {

constexpr std::int64_t odd_batch = 7;
constexpr std::int64_t sample_rate = 16000;

Work model_work(const ModelCase& model, const std::string& verb, std::int64_t batch,
                const std::filesystem::path& folder) {
  Work work{verb + " " + model.name, verb + " " + model.name + ", batch " + std::to_string(batch), model.inputs,
            model.output, model.tolerance};
  const auto set_batch = [&](Operand& operand) {
    if (!operand.shape.empty()) *std::ranges::find(operand.shape, 1) = batch;
  };
  std::ranges::for_each(work.inputs, set_batch);
  set_batch(work.output);
  work.has_limit = false;
  work.arrange = [path = folder / (model.file + ".onnx")](const Problem& problem) {
    std::filesystem::create_symlink(std::filesystem::absolute(path), problem.file);
    if (problem.inputs.back().shape().empty()) *problem.inputs.back().data<std::int64_t>() = sample_rate;
  };
  return work;
}

Work batches_work(const std::string& order, const std::filesystem::path& folder) {
  Work work = model_work(batched_case(), "run", largest_batch, folder);
  work.operation = order + " batches";
  work.title = batched_case().name + ", " + std::to_string(batch_sequence(false).size()) + " runs at " + order +
               " batches from 1 to " + std::to_string(largest_batch);
  return work;
}

/// The inputs become uniform between -1 and 1, as those were that the quantiser saw.
Work vision_work(const ModelCase& model, const std::filesystem::path& folder) {
  Work work = model_work(model, "run", 1, folder);
  work.arrange = [link = work.arrange](const Problem& problem) {
    link(problem);
    for (const Buffer& input : problem.inputs) {
      for (float& value : std::span(input.data(), static_cast<std::size_t>(input.size())))
        value = std::erf(value / std::numbers::sqrt2_v<float>);
    }
  };
  return work;
}

void add_real_models(const std::filesystem::path& folder) {
  for (const ModelCase& model : model_cases()) {
    all_rows().push_back({"models", model.name, "yardstick", model_work(model, "run", 1, folder)});
    if (model.takes_any_batch)
      all_rows().push_back({"models", model.name, "odd", model_work(model, "run", odd_batch, folder)});
    all_rows().push_back({"loading", model.name, "yardstick", model_work(model, "load", 1, folder)});
  }
  for (const std::string order : {"repeated", "random"})
    all_rows().push_back({"batches", order, "yardstick", batches_work(order, folder)});
}

const bool registration = [] {
  if (const char* const data = std::getenv("TENSPAN_TEST_DATA")) add_real_models(std::filesystem::path(data) / "onnx");
  if (const char* const exported = std::getenv("TENSPAN_BENCH_MODELS")) {
    for (const ModelCase& model : vision_cases())
      all_rows().push_back({"large_models", model.name, "yardstick", vision_work(model, exported)});
  }
  return true;
}();

}  // namespace
}  // namespace bench
