#include "onnx_handles.hpp"

using namespace tenspan;
using namespace tenspan::detail;
using namespace tenspan::detail::c;

namespace {

void visit_ports(const std::vector<onnx::Port>& ports, TenspanPortVisitor visit, void* user) {
  for (const onnx::Port& port : ports) {
    Shape shape;
    for (const onnx::Dimension& axis : port.shape.value_or(std::vector<onnx::Dimension>()))
      shape.push_back(axis.extent);
    visit(user, port.name.c_str(), static_cast<std::int32_t>(port.dtype), shape.data(), port.shape ? shape.size() : -1);
  }
}

}  // namespace

TenspanStatus tenspan_load_model(const char* path, int32_t optimize, TenspanModel** result) {
  return give(result, [&] { return new TenspanModel(onnx::Model::load(required_path(path), {optimize != 0})); });
}

TenspanStatus tenspan_model_from_bytes(const void* bytes, int64_t count, int32_t optimize, TenspanModel** result) {
  return give(result, [&] {
    const auto contents = items_of(static_cast<const std::byte*>(bytes), count, "bytes");
    return new TenspanModel(onnx::Model::from_bytes(contents, {optimize != 0}));
  });
}

void tenspan_retain_model(TenspanModel* model) { retain(model); }

void tenspan_release_model(TenspanModel* model) { release(model); }

TenspanStatus tenspan_list_inputs(const TenspanModel* model, TenspanPortVisitor visit, void* user) {
  return guarded([&] { visit_ports(required(model, "model").loaded.inputs(), required(visit, "visit"), user); });
}

TenspanStatus tenspan_list_outputs(const TenspanModel* model, TenspanPortVisitor visit, void* user) {
  return guarded([&] { visit_ports(required(model, "model").loaded.outputs(), required(visit, "visit"), user); });
}

TenspanStatus tenspan_list_model_metadata(const TenspanModel* model, TenspanTextVisitor visit, void* user) {
  return guarded([&] {
    required(visit, "visit");
    for (const auto& [key, text] : required(model, "model").loaded.metadata()) visit(user, key.c_str(), text.c_str());
  });
}

TenspanStatus tenspan_constant_output(const TenspanModel* model, const char* name, TenspanTensorHandle** result) {
  return give(result, [&] {
    const std::optional<AnyTensor> value = required(model, "model").loaded.constant_output(required_text(name, "name"));
    return value ? new TenspanTensorHandle(*value) : nullptr;
  });
}
