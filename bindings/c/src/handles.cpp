#include "handles.hpp"

#include "tenspan/runtime/registry.hpp"

namespace tenspan::detail::c {

ErasedTensor dense_of(const char* op, const AnyTensor& tensor) {
  if (tensor.layout_name() != Dense<Host>::name)
    fail<TypeError>("{}: the tensor is {}, not dense; convert it with ToDense", op, tensor.layout_name());
  return ErasedTensor::of(tensor);
}

AnyTensor on_host(const AnyTensor& tensor) {
  return tensor.space_name() == Host::name ? tensor : operators().call("To", {tensor}, {{"space", Host::name}})[0];
}

}  // namespace tenspan::detail::c

void tenspan_retain(TenspanTensorHandle* tensor) { tenspan::detail::c::retain(tensor); }

void tenspan_release(TenspanTensorHandle* tensor) { tenspan::detail::c::release(tensor); }

void tenspan_release_list(TenspanTensorList* list) {
  if (list == nullptr) return;
  for (std::int64_t index = 0; index < list->count; ++index) tenspan_release(list->items[index]);
  delete[] list->items;
  *list = {};
}
