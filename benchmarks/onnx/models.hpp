#pragma once

// A row's file is its model, and its inputs are the model's, in order.

#include <algorithm>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "support/contender.hpp"

namespace bench {

struct ModelCase {
  std::string name;
  std::string file;
  /// At a batch of one.
  std::vector<Operand> inputs;
  /// One that draws no random numbers, which the libraries must agree on.
  std::string compared;
  Operand output;
  /// ONNX Runtime also needs the file to declare that output so.
  bool takes_any_batch = true;
  double tolerance = 1e-3;
};

inline const std::vector<ModelCase>& model_cases() {
  const auto masks = [](std::int64_t count) { return Operand{{1, count}, Element::float32, Values::positive}; };
  static const std::vector<ModelCase> cases{
      {"3DBall", "mla_3DBall", {{{1, 8}}}, "deterministic_continuous_actions", {{1, 2}}},
      {"Hallway",
       "mla_Hallway",
       {{{1, 105}}, {{1, 3}}, masks(5), {{1, 1, 128}}},
       "recurrent_out",
       {{1, 1, 128}},
       false},
      {"MNIST", "mnist_cntk", {{{1, 1, 28, 28}}}, "Plus214_Output_0", {{1, 10}}, false},
      {"Sorter",
       "mla_Sorter",
       {{{1, 20, 23}}, {{1, 10}}, {{1, 8}}, masks(9)},
       "deterministic_discrete_actions",
       {{1, 3}, Element::int64}},
      {"Silero", "silero_vad", {{{1, 576}}, {{2, 1, 128}}, {{}, Element::int64}}, "stateN", {{2, 1, 128}}},
      {"Visual3DBall", "mla_Visual3DBall", {{{1, 12, 84, 84}}}, "deterministic_continuous_actions", {{1, 2}}},
      {"UltraFace", "ultraface_RFB_320", {{{1, 3, 240, 320}}}, "scores", {{1, 4420, 2}}, false},
      {"BasicPitch", "basic_pitch_nmp", {{{1, 43844, 1}}}, "StatefulPartitionedCall:2", {{1, 172, 88}}},
  };
  return cases;
}

/// Those that vision_models.py writes. The agreement of 8-bit ones is rough, since ONNX Runtime's sums may saturate.
inline const std::vector<ModelCase>& vision_cases() {
  static const std::vector<ModelCase> cases = [] {
    const std::vector<Operand> image{{{1, 3, 224, 224}}};
    const std::vector<Operand> features{{{1, 64, 80, 80}}, {{1, 128, 40, 40}}, {{1, 256, 20, 20}}};
    std::vector<ModelCase> all;
    for (const ModelCase& model : {ModelCase{"ResNet-18", "resnet18", image, "output", {{1, 1000}}},
                                   ModelCase{"MobileNetV3", "mobilenet_v3", image, "output", {{1, 1000}}},
                                   ModelCase{"YOLO-head", "yolo_head", features, "output", {{1, 84, 8400}}}}) {
      all.push_back(model);
      for (const std::string type : {"int8", "uint8"})
        all.push_back(
            {model.name + "-" + type, model.file + "_" + type, model.inputs, model.compared, model.output, false, 0.4});
    }
    return all;
  }();
  return cases;
}

inline constexpr std::int64_t largest_batch = 64;

/// The batches of one call of a row: each from 1 to the largest, 32 times, in order or shuffled.
inline std::vector<std::int64_t> batch_sequence(bool shuffled) {
  std::vector<std::int64_t> batches;
  for (std::int64_t batch = 1; batch <= largest_batch; ++batch) batches.insert(batches.end(), 32, batch);
  // The last stays where it is, so that its run fills the problem's output.
  if (shuffled) std::shuffle(batches.begin(), batches.end() - 1, std::mt19937(1));
  return batches;
}

/// The shape of an input's first rows.
inline Extents at_batch(Extents shape, std::int64_t batch) {
  shape[0] = batch;
  return shape;
}

inline const ModelCase& batched_case() { return model_cases()[1]; }

/// `BatchRunner(problem)` loads the model. Its `run(batch)` makes new outputs from the inputs' first rows, and its
/// `deliver(compared, output)` copies one of the latest.
template <class BatchRunner>
Trial batches_trial(const Problem& problem, bool shuffled) {
  const auto runner = std::make_shared<BatchRunner>(problem);
  return timed([runner, &problem, batches = batch_sequence(shuffled)] {
    for (const std::int64_t batch : batches) runner->run(batch);
    runner->deliver(batched_case().compared, problem.output);
  });
}

/// `Runner(problem, compared)` loads the model, binds all its inputs and outputs, and runs it once.
template <class Runner, class BatchRunner>
std::vector<Form> model_forms() {
  std::vector<Form> forms{
      {"repeated batches", [](const Problem& problem) { return batches_trial<BatchRunner>(problem, false); }},
      {"random batches", [](const Problem& problem) { return batches_trial<BatchRunner>(problem, true); }}};
  const auto add = [&](const ModelCase& model) {
    const auto run = [&model](const Problem& problem) {
      return timed([runner = std::make_shared<Runner>(problem, model.compared)] { runner->run(); });
    };
    const auto load = [&model](const Problem& problem) { return timed([&] { Runner(problem, model.compared); }); };
    forms.insert(forms.end(), {{"run " + model.name, run}, {"load " + model.name, load}});
  };
  std::ranges::for_each(model_cases(), add);
  std::ranges::for_each(vision_cases(), add);
  return forms;
}

}  // namespace bench
