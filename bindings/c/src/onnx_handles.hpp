#pragma once

// What the functions for models, sessions and carried states share.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>

#include "handles.hpp"
#include "tenspan/onnx/session.hpp"

struct TenspanModel : tenspan::detail::c::Counted {
  explicit TenspanModel(const tenspan::onnx::Model& given) : loaded(given) {}

  const tenspan::onnx::Model loaded;
};

struct TenspanSession : tenspan::detail::c::Counted {
  TenspanSession(const tenspan::onnx::Model& given, const tenspan::onnx::SessionOptions& options)
      : model(given), session(given, options) {}

  const tenspan::onnx::Model model;
  tenspan::onnx::Session session;
  /// Held by the runs that write over their own inputs.
  std::mutex carrying;
};

namespace tenspan::detail::c {

inline onnx::Session& session_of(TenspanSession* handle) { return required(handle, "session").session; }

inline NamedTensors by_name(const char* const* names, TenspanTensorHandle* const* tensors, std::int64_t count) {
  return paired<NamedTensors>(names, tensors, count,
                              [](const TenspanTensorHandle* tensor) { return tensor_of(tensor); });
}

/// The inputs of a run that cannot be recorded.
inline NamedTensors plain_inputs(const char* const* names, TenspanTensorHandle* const* tensors, std::int64_t count) {
  if (std::ranges::any_of(items_of(tensors, count, "values"), is_variable))
    fail<TypeError>("run: a step, or a run into given outputs, is not recorded; detach the variable");
  return by_name(names, tensors, count);
}

/// In the file's order, with null for each that the results lack.
template <class Named>
TenspanTensorList outputs_of(const TenspanSession* session, const Named& results) {
  const std::vector<onnx::Port>& ports = session->model.outputs();
  return list_of(ports.size(), [&](std::size_t position) {
    const auto found = results.find(ports[position].name);
    return found != results.end() ? new TenspanTensorHandle(found->second) : nullptr;
  });
}

/// Says whether a caller's flag, which may be null, has been set.
struct IsSet {
  bool operator()() const { return flag != nullptr && is_raised(*const_cast<std::int32_t*>(flag)); }

  const std::int32_t* flag;
};

}  // namespace tenspan::detail::c
