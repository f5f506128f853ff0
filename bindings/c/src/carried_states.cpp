#include "onnx_handles.hpp"
#include "tenspan/onnx/carried_state.hpp"

using namespace tenspan;
using namespace tenspan::detail;
using namespace tenspan::detail::c;

struct TenspanCarriedState : Counted {
  TenspanCarriedState(const onnx::Model& model, std::vector<onnx::StateLink> links, std::int64_t batch)
      : carried(model, std::move(links), batch) {}

  std::mutex mutex;
  onnx::CarriedState carried;
};

namespace {

template <class Use>
auto in_turn(TenspanCarriedState* handle, const Use& use) {
  const std::lock_guard lock(required(handle, "state").mutex);
  return use(handle->carried);
}

}  // namespace

TenspanStatus tenspan_create_carried_state(const TenspanModel* model, const TenspanStateLink* links, int64_t count,
                                           int64_t batch, TenspanCarriedState** result) {
  return give(result, [&] {
    std::vector<onnx::StateLink> converted;
    for (const TenspanStateLink& link : items_of(links, count, "links")) {
      converted.push_back({required_text(link.input, "input"), required_text(link.output, "output"), link.batch_axis,
                           link.grows != 0 ? std::optional(link.growing_axis) : std::nullopt});
    }
    return new TenspanCarriedState(required(model, "model").loaded, std::move(converted), batch);
  });
}

TenspanStatus tenspan_create_key_value_cache(const TenspanModel* model, int64_t batch, TenspanCarriedState** result) {
  return give(result, [&] {
    const onnx::Model& loaded = required(model, "model").loaded;
    return new TenspanCarriedState(loaded, onnx::key_value_links(loaded), batch);
  });
}

void tenspan_retain_carried_state(TenspanCarriedState* state) { retain(state); }

void tenspan_release_carried_state(TenspanCarriedState* state) { release(state); }

TenspanStatus tenspan_step_state(TenspanCarriedState* state, TenspanSession* session, const char* const* names,
                                 TenspanTensorHandle* const* inputs, int64_t count, const int32_t* cancelled,
                                 TenspanTensorList* outputs) {
  return give(outputs, [&] {
    return in_turn(state, [&](onnx::CarriedState& own) {
      return outputs_of(session, own.step(session_of(session), plain_inputs(names, inputs, count), IsSet{cancelled}));
    });
  });
}

TenspanStatus tenspan_step_state_into(TenspanCarriedState* state, TenspanSession* session, const char* const* names,
                                      TenspanTensorHandle* const* inputs, int64_t count,
                                      const char* const* output_names, TenspanTensorHandle* const* outputs,
                                      int64_t output_count, const int32_t* cancelled) {
  return guarded([&] {
    in_turn(state, [&](onnx::CarriedState& own) {
      own.step(session_of(session), plain_inputs(names, inputs, count), by_name(output_names, outputs, output_count),
               IsSet{cancelled});
    });
  });
}

TenspanStatus tenspan_reset_state(TenspanCarriedState* state) {
  return guarded([&] { in_turn(state, [](onnx::CarriedState& own) { own.reset(); }); });
}

TenspanStatus tenspan_reset_state_rows(TenspanCarriedState* state, const int64_t* rows, int64_t count) {
  return guarded([&] {
    const auto chosen = items_of(rows, count, "rows");
    in_turn(state, [&](onnx::CarriedState& own) { own.reset_rows({chosen.begin(), chosen.end()}); });
  });
}

TenspanStatus tenspan_state_tensor(TenspanCarriedState* state, const char* input, TenspanTensorHandle** result) {
  return give_tensor(result, [&] {
    return in_turn(state,
                   [&](const onnx::CarriedState& own) { return own.tensors().at(required_text(input, "input")); });
  });
}
