#pragma once

#include "../ordered_layout.hpp"
#include "../standard.hpp"
#include "tenspan/core/erased_tensor.hpp"
#include "tenspan/ops/result.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

/// The caller's output if there is one and the kernel can fill it directly, and else a new tensor, which the registry
/// then copies or refuses. So one instantiation of an op serves calls with and without an output.
class OfferedOutput : public LateDestination {
 public:
  /// A result of the type `carrier` stands for one of the call's type.
  OfferedOutput(const AnyTensor* output, DType carrier, DType carried, const OutputWishes* wishes = nullptr)
      : output_(output), wishes_(wishes), carrier_(carrier), carried_(carried) {}

  template <class T, class S>
  [[nodiscard, gnu::noinline]] Tensor<T, Dense<S>> obtain(const char* op, const Shape& shape, InPlace in_place,
                                                          List<CheckedInput> inputs) const {
    if (output_ != nullptr && can_fill(op, dtype_of<T>, S::name, shape, in_place, inputs))
      return ErasedTensor::view_as<T, S>(*output_);
    const int place = common_device(op, device, inputs);
    if (wishes_ == nullptr) return allocate_tensor<T, S>(op, shape, place);
    return as_wished<S>(op, shape, dtype_of<T>, place).template as<T, S>();
  }

 private:
  template <class S>
  [[nodiscard, gnu::noinline]] ErasedTensor as_wished(const char* op, const Shape& shape, DType dtype,
                                                      int place) const {
    const Layout layout = layout_in_order(op, shape, wishes_->order);
    const std::size_t bytes = checked_bytes(op, layout, size_of(dtype));
    Memory memory = std::same_as<S, Host> ? wishes_->allocate(bytes) : Memory();
    if (!memory) memory = allocate_in<S>(op, bytes, alignof(double), place);
    return {memory, memory.data(), layout, dtype, place != default_device ? place : memory.device()};
  }

  [[nodiscard, gnu::noinline]] bool can_fill(const char* op, DType result, std::string_view space, const Shape& shape,
                                             InPlace in_place, List<CheckedInput> inputs) const {
    const DType dtype = result == carrier_ ? carried_ : result;
    if (output_->dtype() != dtype || output_->space_name() != space || output_->shape() != shape) return false;
    if (device != default_device && device != output_->device()) return false;
    return check_output(op, {ErasedTensor::raw_view(*output_), output_->device()}, shape, in_place, inputs);
  }

  const AnyTensor* output_;
  const OutputWishes* wishes_;
  DType carrier_;
  DType carried_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
