#pragma once

// What a kernel sees of a call. It is the same in a program and in a loaded library.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <typeinfo>
#include <utility>
#include <vector>

#include "tenspan/core/any_tensor.hpp"
#include "tenspan/core/list.hpp"
#include "tenspan/runtime/attributes.hpp"

namespace tenspan {
namespace random {
class Generator;
}

/// Tensors that a call borrows: `{a, b}`, or a `std::vector` or `std::span` of `AnyTensor`.
using TensorList = detail::List<AnyTensor>;

namespace detail {

/// The most outputs that a call can have.
inline constexpr std::int64_t most_outputs = 1 << 20;

struct OutputWishes;

struct StateSlot {
  std::shared_ptr<void> value;
  const std::type_info* type = nullptr;
};

/// A call's arguments and results, and the services of whoever runs it.
class Call {
 public:
  virtual random::Generator& generator() = 0;
  virtual StateSlot& state() = 0;
  /// Lets other calls have the state before this one ends.
  virtual void release_state() {}
  virtual void* stream() = 0;
  /// No block, if the space's own allocator is the one to use.
  virtual Memory allocate(std::string_view space, std::size_t bytes) = 0;
  virtual std::vector<AnyTensor> call(std::string_view other, TensorList tensors, const Attributes& settings) = 0;

  std::string_view name;
  const Attributes* attributes = nullptr;
  TensorList inputs;
  TensorList forward_outputs;
  TensorList output_gradients;
  std::vector<AnyTensor> outputs;
  /// Writable dense tensors that the first outputs are meant for.
  TensorList given_outputs;
  /// If set, how to make the first output where none is given.
  const OutputWishes* output_wishes = nullptr;
  /// The outputs that were passed over when a later one was set.
  std::vector<std::int64_t> gaps;
  std::int64_t output_limit = 0;
  std::string_view space;
  int device = default_device;
  DType dtype = DType::float32;

 protected:
  ~Call() = default;
};

struct ContextAccess;

}  // namespace detail

/// One call of an operator, as its kernel sees it. Only the thread that was called may use it.
class OperatorContext {
 public:
  /// The registry makes one for each call.
  explicit OperatorContext(detail::Call& call) : call_(call) {}
  OperatorContext(const OperatorContext&) = delete;

  /// The element type that chose the kernel.
  [[nodiscard]] DType dtype() const { return call_.dtype; }

  /// The number of inputs that were passed.
  [[nodiscard]] std::int64_t input_count() const { return static_cast<std::int64_t>(call_.inputs.size()); }
  /// Whether an optional input was given.
  [[nodiscard]] bool has_input(std::int64_t index) const {
    return index >= 0 && index < input_count() && !detail::is_left_out(input(index).shape());
  }
  /// An input. Throws IndexError if there is no such one.
  [[nodiscard]] const AnyTensor& input(std::int64_t index) const { return at("input", call_.inputs, index); }
  /// In a backward function, what the forward one gave.
  [[nodiscard]] const AnyTensor& forward_output(std::int64_t index) const {
    return at("forward output", call_.forward_outputs, index);
  }
  /// In a backward function, the gradient for an output.
  [[nodiscard]] const AnyTensor& output_gradient(std::int64_t index) const {
    return at("output gradient", call_.output_gradients, index);
  }

  /// The caller's attributes, with the signature's defaults for the others.
  [[nodiscard]] const Attributes& attributes() const { return *call_.attributes; }
  /// One of them. Throws IndexError if there is no such one.
  [[nodiscard]] const Attribute& attribute(std::string_view name) const { return attributes().at(name); }

  /// Sets an output, or in a backward function the gradient for an input. Throws IndexError if there is no such one.
  void set_output(std::int64_t index, AnyTensor tensor) {
    if (index < 0 || index >= call_.output_limit) {
      detail::fail<IndexError>("{}: there is no output {}", call_.name, index);
    }
    if (std::cmp_not_equal(index, call_.outputs.size())) return set_out_of_order(index, std::move(tensor));
    call_.outputs.push_back(std::move(tensor));
  }

  /// Uninitialised elements on the call's device, from the host program's allocator even in a loaded library.
  template <Element T, Space S = Host>
  [[nodiscard]] Tensor<T, Dense<S>> empty(const Shape& shape) {
    constexpr std::string_view space = detail::name_of<S>();
    const detail::Layout layout("empty", shape);
    Memory memory = call_.allocate(space, detail::checked_bytes("empty", layout, sizeof(T)));
    if (!memory)
      return detail::allocate_tensor<T, S>("empty", shape,
                                           space == call_.space ? call_.device : detail::default_device);
    T* const data = static_cast<T*>(memory.data());
    const int device = memory.device();
    return {std::move(memory), data, layout, device};
  }

  /// This call's own generator, which is split from the caller's, or else from the host program's default one. Copy it
  /// into a parallel loop or a CUDA kernel, and read `block(index)` there.
  [[nodiscard]] random::Generator& generator() { return call_.generator(); }

  /// The caller's current `cudaStream_t`, for a call on CUDA; else null.
  [[nodiscard]] void* stream() { return call_.stream(); }

  /// What the resolved operator keeps between calls, made as `State()` when first asked for. Other calls that ask for
  /// it wait until this one ends. Throws TypeError if it was made as another type.
  template <class State>
  [[nodiscard]] State& state() {
    detail::StateSlot& slot = call_.state();
    if (slot.value == nullptr) slot = {std::make_shared<State>(), &typeid(State)};
    if (*slot.type != typeid(State)) detail::fail<TypeError>("{}: the state has another type", call_.name);
    return *static_cast<State*>(slot.value.get());
  }

  /// Calls another operator of the same registry, or else one of the library's own. Random numbers that it needs follow
  /// from this call's seed.
  std::vector<AnyTensor> call(std::string_view name, TensorList inputs, const Attributes& attributes = {}) {
    return call_.call(name, inputs, attributes);
  }

 private:
  friend detail::ContextAccess;

  const AnyTensor& at(const char* role, const TensorList& tensors, std::int64_t index) const {
    if (index < 0 || std::cmp_greater_equal(index, tensors.size())) {
      detail::fail<IndexError>("{}: there is no {} {}", call_.name, role, index);
    }
    return tensors[index];
  }

  [[gnu::noinline]] void set_out_of_order(std::int64_t index, AnyTensor tensor) {
    for (auto gap = std::ssize(call_.outputs); gap <= index; ++gap) {
      call_.gaps.push_back(gap);
      call_.outputs.emplace_back();
    }
    std::erase(call_.gaps, index);
    call_.outputs[index] = std::move(tensor);
  }

  detail::Call& call_;
};

namespace detail {

struct ContextAccess {
  static Call& call(const OperatorContext& context) { return context.call_; }
};

}  // namespace detail
}  // namespace tenspan
