#include <mutex>

#include "handles.hpp"
#include "tenspan/onnx/session.hpp"

using namespace tenspan;
using namespace tenspan::detail;
using namespace tenspan::detail::c;

struct TenspanModel : Counted {
  explicit TenspanModel(const onnx::Model& given) : loaded(given) {}

  const onnx::Model loaded;
};

struct TenspanSession : Counted {
  TenspanSession(const onnx::Model& given, bool profile) : model(given), session(given, {.profile = profile}) {}

  const onnx::Model model;
  std::mutex mutex;
  onnx::Session session;
};

namespace {

void visit_ports(const std::vector<onnx::Port>& ports, TenspanPortVisitor visit, void* user) {
  for (const onnx::Port& port : ports) {
    Shape shape;
    for (const onnx::Dimension& axis : port.shape.value_or(std::vector<onnx::Dimension>()))
      shape.push_back(axis.extent);
    visit(user, port.name.c_str(), static_cast<std::int32_t>(port.dtype), shape.data(), port.shape ? shape.size() : -1);
  }
}

NamedTensors by_name(const char* const* names, TenspanTensorHandle* const* tensors, std::int64_t count) {
  return paired<NamedTensors>(names, tensors, count,
                              [](const TenspanTensorHandle* tensor) { return tensor_of(tensor); });
}

/// In the file's order.
template <class Named>
TenspanTensorList outputs_of(const TenspanSession* session, const Named& results) {
  std::vector<typename Named::mapped_type> ordered;
  for (const onnx::Port& port : session->model.outputs()) ordered.push_back(results.at(port.name));
  return list_of(ordered);
}

template <class Use>
auto in_turn(TenspanSession* handle, const Use& use) {
  const std::lock_guard lock(required(handle, "session").mutex);
  return use(handle->session);
}

}  // namespace

TenspanStatus tenspan_load_model(const char* path, int32_t optimize, TenspanModel** result) {
  return give(result,
              [&] { return new TenspanModel(onnx::Model::load(required_text(path, "path"), {optimize != 0})); });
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

TenspanStatus tenspan_create_session(const TenspanModel* model, int32_t profile, TenspanSession** result) {
  return give(result, [&] { return new TenspanSession(required(model, "model").loaded, profile != 0); });
}

void tenspan_retain_session(TenspanSession* session) { retain(session); }

void tenspan_release_session(TenspanSession* session) { release(session); }

TenspanStatus tenspan_seed_session(TenspanSession* session, uint64_t seed) {
  return guarded([&] { in_turn(session, [&](onnx::Session& own) { own.seed(seed); }); });
}

TenspanStatus tenspan_run_session(TenspanSession* session, const char* const* names, TenspanTensorHandle* const* inputs,
                                  int64_t count, TenspanTensorList* outputs) {
  return give(outputs, [&] {
    return in_turn(session, [&](onnx::Session& own) {
      if (std::ranges::none_of(items_of(inputs, count, "values"), is_variable))
        return outputs_of(session, own.run(by_name(names, inputs, count)));
      const auto convert = [](const TenspanTensorHandle* tensor) { return variable_of(tensor); };
      return outputs_of(session, own.record({}, paired<NamedVariables>(names, inputs, count, convert)));
    });
  });
}

TenspanStatus tenspan_list_weights(TenspanSession* session, TenspanTextVisitor visit, void* user) {
  return guarded([&] {
    required(visit, "visit");
    for (const auto& entry : in_turn(session, [](onnx::Session& own) { return own.weights(); }))
      visit(user, entry.first.c_str(), "");
  });
}

TenspanStatus tenspan_session_weights(TenspanSession* session, TenspanTensorList* weights) {
  return give(weights, [&] {
    std::vector<AnyTensor> ordered;
    for (const auto& entry : in_turn(session, [](onnx::Session& own) { return own.weights(); }))
      ordered.push_back(entry.second);
    return list_of(ordered);
  });
}

TenspanStatus tenspan_set_session_weights(TenspanSession* session, const char* const* names,
                                          TenspanTensorHandle* const* weights, int64_t count) {
  return guarded(
      [&] { in_turn(session, [&](onnx::Session& own) { own.set_weights(by_name(names, weights, count)); }); });
}

TenspanStatus tenspan_run_session_into(TenspanSession* session, const char* const* names,
                                       TenspanTensorHandle* const* inputs, int64_t count,
                                       const char* const* output_names, TenspanTensorHandle* const* outputs,
                                       int64_t output_count) {
  return guarded([&] {
    in_turn(session, [&](onnx::Session& own) {
      if (std::ranges::any_of(items_of(inputs, count, "values"), is_variable))
        fail<TypeError>("run: a run into given outputs is not recorded; leave them out, or detach the variable");
      own.run(by_name(names, inputs, count), by_name(output_names, outputs, output_count));
    });
  });
}

TenspanStatus tenspan_take_profile(TenspanSession* session, TenspanProfileVisitor visit, void* user) {
  return guarded([&] {
    required(visit, "visit");
    for (const onnx::NodeProfile& node : in_turn(session, [](onnx::Session& own) { return own.take_profile(); }))
      visit(user, node.name.c_str(), node.type.c_str(), node.seconds);
  });
}
