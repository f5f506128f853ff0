// Making, describing and copying tensors.

#include <algorithm>
#include <cstring>

#include "devices.hpp"
#include "handles.hpp"
#include "owned_block.hpp"
#include "tenspan/core/view_layouts.hpp"
#include "tenspan/runtime/registry.hpp"

using namespace tenspan;
using namespace tenspan::detail;
using namespace tenspan::detail::c;

namespace {

ErasedTensor allocated(DType dtype, const Shape& shape, const SpaceSupport& support, int device) {
  const Layout layout("create", shape);
  const Memory memory = support.allocate("create", checked_bytes("create", layout, size_of(dtype)), device);
  return {memory, memory.data(), layout, dtype, device};
}

/// Calls `describe()` only once the owner is in safe hands, since that may throw.
template <class Describe>
TenspanStatus wrap_described(const Describe& describe, TenspanRelease release, void* owner,
                             TenspanTensorHandle** result) {
  if (result == nullptr && release != nullptr) release(owner);
  return give_tensor(result, [&] {
    OwnedBlock* const block = OwnedBlock::make(nullptr, 0, false, release, owner);
    const Memory keeper(block);
    const TenspanTensor tensor = describe();
    const SpaceSupport& support = support_for(tensor.space);
    const auto owner_of = [&](std::span<const std::byte> bytes) {
      if (tensor.space == TENSPAN_CUDA) check_on_device(bytes.data(), tensor.device);
      block->device = tensor.device;
      block->wait_for_device = support.before_release;
      if (tensor.layout != TENSPAN_DENSE)
        return Memory::foreign(bytes.data(), bytes.size(), [keeper] {}, tensor.device);
      block->data = const_cast<std::byte*>(bytes.data());
      block->size = bytes.size();
      return Memory(keeper);
    };
    return with_checked_indices("wrap", from_c(tensor, *support.storages, owner_of), support);
  });
}

TenspanTensor contiguous_description(DType dtype, const Shape& shape, void* data) {
  TenspanTensor description = to_c(TensorSpec{shape, dtype});
  std::ranges::copy(Layout("wrap", shape).strides(), description.strides);
  description.data = data;
  return description;
}

void copy_elements(const AnyTensor& source, const AnyTensor& target) {
  static const auto* const to_host = new Operator(operators().resolve("To", {{"space", "host"}}));
  static const auto* const to_cuda = new Operator(operators().resolve("To", {{"space", "cuda"}}));
  static const auto* const within = new Operator(operators().resolve("Clone"));
  const bool stays = source.space_name() == target.space_name() && source.device() == target.device();
  (stays ? within : target.space_name() == Host::name ? to_host : to_cuda)->call_into({source}, target);
}

/// The usual read: of contiguous host elements, with nothing amiss. Bools need a true copy, which makes each 0 or 1.
bool try_plain_read(const AnyTensor& tensor, void* buffer, std::int64_t bytes) {
  const StorageInfo& storage = ErasedTensor::storage_of(tensor);
  if (!storage.is_dense || !storage.on_host || buffer == nullptr || bytes <= 0) return false;
  if (tensor.dtype() == DType::boolean) return false;
  const auto [data, layout, element_bytes] = ErasedTensor::raw_view(tensor);
  if (!layout->is_contiguous() || layout->size() * element_bytes != bytes) return false;
  std::memmove(buffer, data, static_cast<std::size_t>(bytes));
  return true;
}

}  // namespace

TenspanStatus tenspan_create(int32_t dtype, const int64_t* shape, int64_t rank, const void* values,
                             TenspanTensorHandle** result) {
  return give_tensor(result, [&] {
    const ErasedTensor tensor = allocated(dtype_from(dtype), shape_of(shape, rank), support_for(TENSPAN_HOST), 0);
    const std::size_t bytes = checked_bytes("create", tensor.layout, size_of(tensor.dtype));
    if (bytes > 0 && values != nullptr) std::memcpy(tensor.memory.data(), values, bytes);
    if (bytes > 0 && values == nullptr) std::memset(tensor.memory.data(), 0, bytes);
    return tensor.to_any<Host>();
  });
}

TenspanStatus tenspan_empty(int32_t dtype, const int64_t* shape, int64_t rank, int32_t space, int32_t device,
                            TenspanTensorHandle** result) {
  return give_tensor(result, [&] {
    if (device < 0) fail<ValueError>("create: there is no device {}", device);
    const SpaceSupport& support = support_for(space);
    return allocated(dtype_from(dtype), shape_of(shape, rank), support, device).to_any(*support.storages->dense);
  });
}

TenspanStatus tenspan_wrap(const TenspanTensor* description, TenspanRelease release, void* owner,
                           TenspanTensorHandle** result) {
  return wrap_described([&] { return required(description, "description"); }, release, owner, result);
}

TenspanStatus tenspan_wrap_contiguous(int32_t dtype, const int64_t* shape, int64_t rank, void* data,
                                      TenspanRelease release, void* owner, TenspanTensorHandle** result) {
  const auto describe = [&] { return contiguous_description(dtype_from(dtype), shape_of(shape, rank), data); };
  return wrap_described(describe, release, owner, result);
}

TenspanStatus tenspan_describe(const TenspanTensorHandle* tensor, TenspanTensor* description) {
  return give(description, [&] { return to_c(tensor_of(tensor)); });
}

TenspanStatus tenspan_read(const TenspanTensorHandle* tensor, void* buffer, int64_t bytes) {
  return guarded([&] {
    if (try_plain_read(tensor_of(tensor), buffer, bytes)) return;
    const ErasedTensor source = dense_of("read", tensor->tensor);
    const Layout packed("read", source.layout.shape());
    const std::size_t needed = checked_bytes("read", packed, size_of(source.dtype));
    if (std::cmp_not_equal(bytes, needed)) fail<ValueError>("read: the elements take {} bytes, not {}", needed, bytes);
    if (needed == 0) return;
    required(static_cast<std::byte*>(buffer), "buffer");
    check_addressable("read", buffer, packed, size_of(source.dtype), alignment_of(source.dtype));
    copy_elements(tensor->tensor, ErasedTensor{{}, buffer, packed, source.dtype}.to_any<Host>());
  });
}

TenspanStatus tenspan_copy(const TenspanTensorHandle* source, const TenspanTensorHandle* target) {
  return guarded([&] {
    if (is_variable(source)) fail<TypeError>("copy: a copy into a given tensor is not recorded; detach the variable");
    ErasedTensor spread = dense_of("copy", tensor_of(source, "source"));
    spread.layout = broadcast_layout("copy", spread.layout, tensor_of(target, "target").shape());
    copy_elements(spread.to_any(ErasedTensor::storage_of(source->tensor)), target->tensor);
  });
}
