#pragma once

// A library's side of a call: the C interface, presented to a kernel as an `OperatorContext`.

#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <string>
#include <vector>

#include "tenspan/random/generator.hpp"
#include "tenspan/runtime/c_values.hpp"

#if TENSPAN_CUDA_KERNELS
#include "tenspan/cuda/space.hpp"
#endif

namespace tenspan::detail::inline TENSPAN_BUILD {

inline void check_status(const TenspanCall* call, TenspanStatus status) {
  if (status != TENSPAN_OK) throw_status(status, call->message);
}

/// Runs `body`, and turns an exception into a status.
inline TenspanStatus without_exceptions(TenspanCall* call, FunctionRef<void()> body) noexcept {
  try {
    body();
    return TENSPAN_OK;
  } catch (...) {
    return current_status([call](const char* message) { call->host->fail(call, TENSPAN_ERROR, message); });
  }
}

class LibraryCall final : public Call {
 public:
  explicit LibraryCall(TenspanCall* given)
      : call_(given),
        host_(*given->host),
        settings_(from_c(given->attributes, given->attribute_count)),
        inputs_(shared(given->inputs, given->input_count)),
        forward_outputs_(shared(given->forward_outputs, given->forward_output_count)),
        output_gradients_(shared(given->output_gradients, given->output_gradient_count)) {
    name = given->name;
    attributes = &settings_;
    inputs = inputs_;
    forward_outputs = forward_outputs_;
    output_gradients = output_gradients_;
    output_limit = most_outputs;
    space = space_names[given->space];
    device = given->device;
    dtype = static_cast<DType>(given->dtype);
  }

  /// Runs a kernel on the caller's stream, and hands its outputs to the program.
  void run(const OperatorFunction& function) {
#if TENSPAN_CUDA_KERNELS
    std::optional<cuda::StreamScope> scope;
    if (call_->space == TENSPAN_CUDA) scope.emplace(cuda::Stream::borrow(static_cast<cudaStream_t>(stream()), device));
#endif
    OperatorContext context(*this);
    function(context);
    for (std::int64_t index = 0; index < std::ssize(outputs); ++index) {
      if (std::ranges::find(gaps, index) == gaps.end()) hand_over(index);
    }
  }

  random::Generator& generator() override {
    if (!generator_) {
      TenspanGenerator given{};
      check_status(call_, host_.generator(call_, &given));
      generator_ = from_c(given);
    }
    return *generator_;
  }

  StateSlot& state() override {
    const auto create = []() -> void* { return new (std::nothrow) StateSlot; };
    void* const slot = host_.state(call_, create, [](void* state) { delete static_cast<StateSlot*>(state); });
    if (slot == nullptr) throw Error(call_->message);
    return *static_cast<StateSlot*>(slot);
  }

  void* stream() override { return call_->stream; }

  Memory allocate(std::string_view where, std::size_t bytes) override {
    if (bytes == 0 || where != space) return {};
    TenspanTensor tensor = to_c(TensorSpec{{bytes}, DType::uint8});
    tensor.space = call_->space;
    tensor.device = device;
    check_status(call_, host_.allocate_tensor(call_, &tensor));
    return retained({static_cast<const std::byte*>(tensor.data), bytes}, device);
  }

  std::vector<AnyTensor> call(std::string_view other, TensorList tensors, const Attributes& settings) override {
    const std::vector<TenspanTensor> arguments = to_c(tensors);
    const std::vector<TenspanAttribute> named = to_c(settings);
    const TenspanTensor* results = nullptr;
    std::int64_t count = 0;
    const std::string terminated(other);
    const auto release = [](void* owner) { delete static_cast<std::vector<AnyTensor>*>(owner); };
    const TenspanRequest request{terminated.c_str(),
                                 arguments.data(),
                                 std::ssize(arguments),
                                 named.data(),
                                 std::ssize(named),
                                 release,
                                 new std::vector<AnyTensor>(tensors.begin(), tensors.end())};
    check_status(call_, host_.call_operator(call_, &request, &results, &count));
    return shared(results, count);
  }

 private:
  static const SpaceStorages& storages_of(const TenspanTensor& tensor) {
    if (tensor.space == TENSPAN_HOST) return storages_in<Host>;
#if TENSPAN_CUDA_KERNELS
    return storages_in<Cuda>;
#else
    fail<TypeError>("the library was not built with nvcc, and cannot take tensors in cuda memory");
#endif
  }

  /// No block, if the program wrapped the bytes with no owner.
  [[nodiscard]] Memory retained(std::span<const std::byte> bytes, int on_device) const {
    void* const handle = host_.retain(call_, bytes.data());
    if (handle == nullptr) return {};
    return Memory::foreign(
        bytes.data(), bytes.size(), [release = host_.release, handle] { release(handle); }, on_device);
  }

  [[nodiscard]] std::vector<AnyTensor> shared(const TenspanTensor* tensors, std::int64_t count) const {
    std::vector<AnyTensor> result;
    for (const TenspanTensor& tensor : std::span(tensors, count)) {
      result.push_back(from_c(tensor, storages_of(tensor), [&](auto bytes) { return retained(bytes, tensor.device); }));
    }
    return result;
  }

  void hand_over(std::int64_t index) {
    const TenspanTensor tensor = to_c(outputs[index]);
    const auto release = [](void* owner) { delete static_cast<AnyTensor*>(owner); };
    check_status(call_, host_.set_output(call_, index, &tensor, release, new AnyTensor(std::move(outputs[index]))));
  }

  TenspanCall* call_;
  const TenspanHost& host_;
  Attributes settings_;
  std::vector<AnyTensor> inputs_;
  std::vector<AnyTensor> forward_outputs_;
  std::vector<AnyTensor> output_gradients_;
  std::optional<random::Generator> generator_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
