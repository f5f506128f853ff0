#pragma once

// libtorch's tensors on the CPU, and its threads. Its CUDA tensors go through DLPack.

#include "tenspan/core/hide_macros.inl"

#include <ATen/Parallel.h>
#include <ATen/TensorIterator.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/from_blob.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>

#include "tenspan/core/erased_tensor.hpp"
#include "tenspan/core/wrap.hpp"
#include "tenspan/cpu/threads/executor.hpp"

namespace tenspan {
namespace detail {

/// In the order of `DType`.
inline constexpr at::ScalarType torch_types[] = {
    at::kBool,   at::kChar, at::kShort,    at::kInt,   at::kLong,   at::kByte,         at::kUInt16,       at::kUInt32,
    at::kUInt64, at::kHalf, at::kBFloat16, at::kFloat, at::kDouble, at::kComplexFloat, at::kComplexDouble};

inline DType dtype_from_torch(const at::Tensor& tensor) {
  if (!tensor.defined()) fail<ValueError>("from_torch: the tensor is undefined");
  if (!tensor.is_cpu() || tensor.layout() != at::kStrided || tensor.is_nested() || !tensor.has_storage()) {
    fail<TypeError>("from_torch: the tensor is a {}, not a dense one on the CPU", tensor.toString());
  }
  if (tensor.is_conj() || tensor.is_neg()) {
    fail<ValueError>("from_torch: the tensor's memory does not hold its values; call resolve_conj and resolve_neg");
  }
  const auto* found = std::find(std::begin(torch_types), std::end(torch_types), tensor.scalar_type());
  if (found == std::end(torch_types)) {
    fail<TypeError>("from_torch: the element type {} is not supported", c10::toString(tensor.scalar_type()));
  }
  return static_cast<DType>(found - std::begin(torch_types));
}

}  // namespace detail

/// Shares a dense CPU tensor's elements, and keeps them alive. As after `numpy()`, torch can no longer enlarge their
/// storage, and autograd does not see what is written. Throws TypeError for another device, layout or element type.
inline AnyTensor from_torch(const at::Tensor& tensor) {
  return visit_dtype(detail::dtype_from_torch(tensor), [&]<class T>(std::type_identity<T>) -> AnyTensor {
    const auto make_layout = [&] {
      return detail::Layout("from_torch", Shape(tensor.sizes().vec()), Strides(tensor.strides().vec()));
    };
    // The storage is what is held, since `set_` can give the tensor itself another.
    auto shared = detail::wrap_owned<Host>("from_torch", static_cast<T*>(tensor.data_ptr()), make_layout,
                                           [kept = tensor.storage()] {}, {});
    tensor.storage().unsafeGetStorageImpl()->set_resizable(false);
    return shared;
  });
}

/// Shares a dense host tensor's elements with torch, which keeps them alive. Throws ValueError for what torch lacks: a
/// read-only tensor, or a negative stride.
inline at::Tensor to_torch(const AnyTensor& tensor) {
  const auto erased = detail::ErasedTensor::of<Host>("to_torch", tensor);
  if (erased.read_only) detail::fail<ValueError>("to_torch: torch has no read-only tensors; clone it");
  const Shape& shape = erased.layout.shape();
  Strides strides = erased.layout.strides();
  for (std::int64_t axis = 0; axis < shape.size(); ++axis) {
    if (strides[axis] >= 0) continue;
    if (shape[axis] > 1 && erased.layout.size() > 0) {
      detail::fail<ValueError>("to_torch: torch has no negative strides, such as {}; use ascontiguousarray", strides);
    }
    strides[axis] = 1;
  }
  return at::from_blob(
      const_cast<void*>(erased.data), {shape.begin(), shape.end()}, {strides.begin(), strides.end()},
      [kept = erased.memory](void* /*data*/) {},
      at::TensorOptions(detail::torch_types[static_cast<std::size_t>(erased.dtype)]));
}

/// Runs on libtorch's own threads, so that a program has one pool and not two; see `set_executor`.
class TorchExecutor final : public Executor {
 public:
  /// libtorch's number of threads, or one inside its own parallel work.
  [[nodiscard]] std::int64_t concurrency() const override {
    return at::in_parallel_region() ? 1 : at::get_num_threads();
  }

  /// `at::parallel_for` is inline, and serial in a file built without OpenMP. An iterator's loop is libtorch's own.
  void run(std::int64_t count, FunctionRef<void(std::int64_t)> task) override {
    const at::Tensor indices = at::arange(count, at::TensorOptions(at::kLong));
    const auto run_some = [task](char** data, const std::int64_t* strides, std::int64_t length) {
      for (std::int64_t index = 0; index < length; ++index)
        task(*reinterpret_cast<const std::int64_t*>(data[0] + index * strides[0]));
    };
    at::TensorIteratorConfig().add_const_input(indices).build().for_each(run_some, 1);
  }
};

}  // namespace tenspan

#include "tenspan/core/restore_macros.inl"
