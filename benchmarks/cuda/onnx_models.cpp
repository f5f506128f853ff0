// Runs a model on the host and on the GPU, and prints how far the outputs differ and the GPU's time in microseconds.
//
//   tenspan_cuda_onnx_models MODEL.onnx OUTPUT SECONDS INPUT=EXTENT,EXTENT...[=VALUE] ...
//
// An input with no value is standard normal. report/cuda/onnx_models.py times ONNX Runtime beside it.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <span>
#include <sstream>
#include <string>
#include <tenspan/onnx.hpp>

namespace ts = tenspan;

namespace {

ts::AnyTensor call(const char* name, ts::TensorList inputs, const ts::Attributes& attributes = {}) {
  return ts::operators().call(name, inputs, attributes)[0];
}

void add_input(ts::NamedTensors& inputs, const ts::onnx::Model& model, const char* argument) {
  std::istringstream parts(argument);
  std::string name, extents, value;
  std::getline(std::getline(std::getline(parts, name, '='), extents, '='), value);
  ts::Shape shape;
  std::istringstream listed(extents);
  for (std::string extent; std::getline(listed, extent, ',');) shape.push_back(std::stoll(extent));
  const auto port = std::ranges::find(model.inputs(), name, &ts::onnx::Port::name);
  if (port == model.inputs().end()) throw ts::IndexError("the model has no input " + name);
  inputs[name] = value.empty() ? call("RandomNormal", {}, {{"shape", shape}})
                               : call("ConstantOfShape", {},
                                      {{"shape", shape}, {"dtype", port->dtype}, {"value", std::stoll(value)}});
}

float largest_magnitude(const ts::AnyTensor& tensor) {
  return *call("ReduceMax", {call("Abs", {tensor})}).as<const float>().data();
}

double least_microseconds(double seconds, const auto& work) {
  double least = 1e30;
  for (double total = 0; total < seconds * 1e6;) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const double taken = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    least = std::min(least, taken);
    total += taken;
  }
  return least;
}

}  // namespace

int main(int count, char** arguments) try {
  if (count < 4) throw ts::ValueError("a model, an output and a time must be given");
  const auto model = ts::onnx::Model::load(arguments[1]);
  const std::string compared = arguments[2];
  ts::NamedTensors inputs;
  for (const char* argument : std::span(arguments, count).subspan(4)) add_input(inputs, model, argument);

  const ts::AnyTensor expected = ts::onnx::Session(model).run(inputs).at(compared);
  ts::onnx::Session session(model, {.device = 0});
  const ts::NamedTensors outputs{{compared, session.run(inputs).at(compared)}};
  const double time = least_microseconds(std::stod(arguments[3]), [&] { session.run(inputs, outputs); });
  const float difference = largest_magnitude(call("Sub", {outputs.at(compared), expected}));
  std::printf("%g %g\n", static_cast<double>(difference / largest_magnitude(expected)), time);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
