#include "onnx_handles.hpp"

using namespace tenspan;
using namespace tenspan::detail;
using namespace tenspan::detail::c;

namespace {

onnx::SessionOptions session_options(const TenspanSessionOptions& given) {
  if (given.memory_limit < 0) fail<ValueError>("the limit on memory is {}, which is negative", given.memory_limit);
  onnx::SessionOptions options{.profile = given.profile != 0, .outputs_on_device = given.outputs_on_device != 0};
  if (given.on_cuda != 0) options.device = given.device;
  if (given.memory_limit > 0) options.memory_limit = given.memory_limit;
  return options;
}

bool writes_over_an_input(const NamedTensors& inputs, const NamedTensors& outputs) {
  for (const auto& output : outputs) {
    for (const auto& input : inputs) {
      if (may_overlap(ErasedTensor::raw_view(output.second), ErasedTensor::raw_view(input.second))) return true;
    }
  }
  return false;
}

}  // namespace

TenspanStatus tenspan_create_session(const TenspanModel* model, int32_t profile, TenspanSession** result) {
  const TenspanSessionOptions options{profile, 0, 0, 0, 0};
  return tenspan_create_session_with(model, &options, result);
}

TenspanStatus tenspan_create_session_with(const TenspanModel* model, const TenspanSessionOptions* options,
                                          TenspanSession** result) {
  return give(result, [&] {
    return new TenspanSession(required(model, "model").loaded, session_options(required(options, "options")));
  });
}

void tenspan_retain_session(TenspanSession* session) { retain(session); }

void tenspan_release_session(TenspanSession* session) { release(session); }

TenspanStatus tenspan_seed_session(TenspanSession* session, uint64_t seed) {
  return guarded([&] { session_of(session).seed(seed); });
}

TenspanStatus tenspan_run_session(TenspanSession* session, const char* const* names, TenspanTensorHandle* const* inputs,
                                  int64_t count, TenspanTensorList* outputs) {
  return tenspan_run_session_unless(session, names, inputs, count, nullptr, outputs);
}

TenspanStatus tenspan_run_session_unless(TenspanSession* session, const char* const* names,
                                         TenspanTensorHandle* const* inputs, int64_t count, const int32_t* cancelled,
                                         TenspanTensorList* outputs) {
  return give(outputs, [&] {
    onnx::Session& own = session_of(session);
    if (std::ranges::none_of(items_of(inputs, count, "values"), is_variable))
      return outputs_of(session, own.run(by_name(names, inputs, count), IsSet{cancelled}));
    const auto convert = [](const TenspanTensorHandle* tensor) { return variable_of(tensor); };
    return outputs_of(session, own.record({}, paired<NamedVariables>(names, inputs, count, convert)));
  });
}

TenspanStatus tenspan_run_session_into(TenspanSession* session, const char* const* names,
                                       TenspanTensorHandle* const* inputs, int64_t count,
                                       const char* const* output_names, TenspanTensorHandle* const* outputs,
                                       int64_t output_count) {
  return tenspan_run_session_into_unless(session, names, inputs, count, output_names, outputs, output_count, nullptr);
}

TenspanStatus tenspan_run_session_into_unless(TenspanSession* session, const char* const* names,
                                              TenspanTensorHandle* const* inputs, int64_t count,
                                              const char* const* output_names, TenspanTensorHandle* const* outputs,
                                              int64_t output_count, const int32_t* cancelled) {
  return guarded([&] {
    onnx::Session& own = session_of(session);
    const NamedTensors given = plain_inputs(names, inputs, count);
    const NamedTensors targets = by_name(output_names, outputs, output_count);
    std::unique_lock turn(session->carrying, std::defer_lock);
    if (writes_over_an_input(given, targets)) turn.lock();
    own.run(given, targets, IsSet{cancelled});
  });
}

TenspanStatus tenspan_list_weights(TenspanSession* session, TenspanTextVisitor visit, void* user) {
  return guarded([&] {
    required(visit, "visit");
    for (const auto& entry : session_of(session).weights()) visit(user, entry.first.c_str(), "");
  });
}

TenspanStatus tenspan_session_weights(TenspanSession* session, TenspanTensorList* weights) {
  return give(weights, [&] {
    std::vector<AnyTensor> ordered;
    for (const auto& entry : session_of(session).weights()) ordered.push_back(entry.second);
    return list_of(ordered);
  });
}

TenspanStatus tenspan_set_session_weights(TenspanSession* session, const char* const* names,
                                          TenspanTensorHandle* const* weights, int64_t count) {
  return guarded([&] { session_of(session).set_weights(by_name(names, weights, count)); });
}

TenspanStatus tenspan_take_profile(TenspanSession* session, TenspanProfileVisitor visit, void* user) {
  return guarded([&] {
    required(visit, "visit");
    for (const onnx::NodeProfile& node : session_of(session).take_profile())
      visit(user, node.name.c_str(), node.type.c_str(), node.seconds);
  });
}
