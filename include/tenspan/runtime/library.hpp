#pragma once

// For writing an operator library in C++. It is headers only, and speaks to the program through interface.h.

#include "tenspan/core/hide_macros.inl"

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/runtime/library_call.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// Sends the library's allocations and parallel work to the program. With threads of its own, it could not be unloaded.
class ProgramServices final : public HostAllocator, public Executor {
 public:
  static void install(const TenspanHost& host) {
    if (is_the_programs_copy) return;
    alignas(ProgramServices) static std::byte room[sizeof(ProgramServices)];
    static const std::shared_ptr<ProgramServices> services(std::shared_ptr<void>(), new (room) ProgramServices(host));
    set_host_allocator(services);
    set_executor(services);
  }

  Memory allocate(std::size_t bytes) override {
    void* handle = nullptr;
    void* const data = host_.allocate(bytes, &handle);
    if (data == nullptr) return {};
    return Memory::foreign(data, bytes, [release = host_.release, handle] { release(handle); });
  }

  [[nodiscard]] std::int64_t concurrency() const override { return host_.thread_count(); }

  void run(std::int64_t count, FunctionRef<void(std::int64_t)> task) override {
    const auto body = [](std::int64_t index, std::int64_t /*end*/, void* user) {
      (*static_cast<decltype(task)*>(user))(index);
    };
    const TenspanStatus status = host_.parallel_for(count, 1, body, &task);
    if (status != TENSPAN_OK) throw_status(status, "the program could not start parallel work");
  }

 private:
  explicit ProgramServices(const TenspanHost& host) : host_(host) {}

  const TenspanHost& host_;
};

/// Keeps a value until the library is unloaded.
template <class Value>
Value* keep_while_loaded(Value value) {
  static std::mutex mutex;
  static std::deque<Value> kept;
  const std::lock_guard lock(mutex);
  return &kept.emplace_back(std::move(value));
}

template <OperatorFunction OperatorKernel::* Function>
TenspanStatus run_kernel(TenspanCall* call) {
  return without_exceptions(call,
                            [call] { LibraryCall(call).run(static_cast<OperatorKernel*>(call->user)->*Function); });
}

inline TenspanStatus run_inference(TenspanCall* call) {
  return without_exceptions(call, [call] {
    std::vector<TensorSpec> inputs;
    for (const TenspanTensor& input : std::span(call->inputs, call->input_count)) inputs.push_back(spec_from_c(input));
    const auto outputs =
        (*static_cast<InferenceFunction*>(call->user))(inputs, from_c(call->attributes, call->attribute_count));
    for (std::int64_t index = 0; index < std::ssize(outputs); ++index) {
      const TenspanTensor output = to_c(outputs[index]);
      check_status(call, call->host->set_output(call, index, &output, nullptr, nullptr));
    }
  });
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// What a library adds its operators to, as a program adds them to a `Registry`.
class OperatorLibrary {
 public:
  /// `TENSPAN_OPERATOR_LIBRARY` makes one.
  explicit OperatorLibrary(TenspanCall* call) : call_(call) { detail::ProgramServices::install(*call->host); }

  /// Adds an operator.
  void add(OperatorDefinition definition) {
    const bool infers = static_cast<bool>(definition.infer);
    detail::check_status(
        call_, call_->host->add_operator(call_, definition.signature.c_str(), definition.documentation.c_str(),
                                         infers ? &detail::run_inference : nullptr,
                                         detail::keep_while_loaded(std::move(definition.infer))));
    for (OperatorKernel& kernel : definition.kernels)
      add_kernel(detail::name_in(definition.signature), std::move(kernel));
  }

  /// Adds one whose only kernel takes every type, layout and space.
  void add(std::string_view signature, OperatorFunction function) {
    add(detail::taking_anything(signature, std::move(function)));
  }

  /// Gives any operator another kernel.
  void add_kernel(std::string_view name, OperatorKernel kernel) {
    OperatorKernel* const kept = detail::keep_while_loaded(std::move(kernel));
    std::string layouts;
    for (const std::string& layout : kept->layouts) layouts.append(layout).append(" ");
    const TenspanKernel described{detail::type_set(kept->types),
                                  layouts.c_str(),
                                  kept->space.c_str(),
                                  kept->engine.c_str(),
                                  kept->forward ? &detail::run_kernel<&OperatorKernel::forward> : nullptr,
                                  kept->backward ? &detail::run_kernel<&OperatorKernel::backward> : nullptr,
                                  kept};
    detail::check_status(call_, call_->host->add_kernel(call_, std::string(name).c_str(), &described));
  }

 private:
  TenspanCall* call_;
};

}  // namespace TENSPAN_BUILD
}  // namespace tenspan

/// Begins the function that adds a library's operators: `TENSPAN_OPERATOR_LIBRARY(library) { library.add(...); }`.
#define TENSPAN_OPERATOR_LIBRARY(parameter)                                                                           \
  static void tenspan_add_operators(tenspan::OperatorLibrary&);                                                       \
  const TenspanLibrary* tenspan_library() {                                                                           \
    static const TenspanLibrary description{TENSPAN_INTERFACE_MAJOR, TENSPAN_INTERFACE_MINOR, [](TenspanCall* call) { \
                                              return tenspan::detail::without_exceptions(call, [call] {               \
                                                tenspan::OperatorLibrary added(call);                                 \
                                                tenspan_add_operators(added);                                         \
                                              });                                                                     \
                                            }};                                                                       \
    return &description;                                                                                              \
  }                                                                                                                   \
  static void tenspan_add_operators(tenspan::OperatorLibrary&(parameter))

#include "tenspan/core/restore_macros.inl"
