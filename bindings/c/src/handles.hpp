#pragma once

#include <atomic>
#include <cstdint>
#include <utility>
#include <vector>

#include "boundary.hpp"
#include "tenspan/runtime/variable.hpp"

namespace tenspan::detail::c {

/// The base of every handle.
struct Counted {
  std::atomic<std::int64_t> count{1};
};

inline void retain(Counted* handle) noexcept {
  if (handle != nullptr) handle->count.fetch_add(1, std::memory_order_relaxed);
}

template <class Handle>
void release(Handle* handle) noexcept {
  if (handle == nullptr) return;
  // The last owner has nobody to race with, so it skips the locked instruction.
  if (handle->count.load(std::memory_order_acquire) == 1 || handle->count.fetch_sub(1, std::memory_order_acq_rel) == 1)
    delete handle;
}

}  // namespace tenspan::detail::c

struct TenspanTensorHandle : tenspan::detail::c::Counted {
  // A copy is quicker than a move, which also clears its source.
  explicit TenspanTensorHandle(const tenspan::AnyTensor& given) : tensor(given) {}

  explicit TenspanTensorHandle(const tenspan::AnyVariable& given) : tensor(given.value()), edge(given.edge()) {}

  const tenspan::AnyTensor tensor;
  /// What made it, if it is a variable.
  const tenspan::detail::autodiff::Edge edge;
};

namespace tenspan::detail::c {

inline const AnyTensor& tensor_of(const TenspanTensorHandle* handle, const char* name = "tensor") {
  return required(handle, name).tensor;
}

inline bool is_variable(const TenspanTensorHandle* handle) { return handle != nullptr && handle->edge; }

/// A plain tensor gives a constant.
inline AnyVariable variable_of(const TenspanTensorHandle* handle, const char* name = "tensor") {
  const AnyTensor& tensor = tensor_of(handle, name);
  return {tensor, handle->edge};
}

/// Throws TypeError, naming `op`, for a sparse tensor.
ErasedTensor dense_of(const char* op, const AnyTensor& tensor);

/// Sets `*place` to a new handle for the tensor that `make` returns.
template <class Make>
TenspanStatus give_tensor(TenspanTensorHandle** place, const Make& make) {
  return give(place, [&] { return new TenspanTensorHandle(make()); });
}

/// A list of the handles that `make(position)` gives.
template <class Make>
TenspanTensorList list_of(std::size_t count, const Make& make) {
  TenspanTensorList list{new TenspanTensorHandle*[count], 0};
  try {
    for (; std::cmp_less(list.count, count); ++list.count) list.items[list.count] = make(list.count);
  } catch (...) {
    tenspan_release_list(&list);
    throw;
  }
  return list;
}

/// For tensors or variables.
template <class Any>
TenspanTensorList list_of(const std::vector<Any>& tensors) {
  return list_of(tensors.size(), [&](std::size_t position) { return new TenspanTensorHandle(tensors[position]); });
}

/// The tensor, or a copy if it is on a device.
AnyTensor on_host(const AnyTensor& tensor);

}  // namespace tenspan::detail::c
