// The C functions that a library calls. No exception leaves one.

#include <algorithm>
#include <new>

#include "foreign_call.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/random/generator.hpp"

namespace tenspan::detail {
namespace {

TenspanStatus guarded(TenspanCall* given, FunctionRef<void(ForeignCall&)> body) noexcept {
  auto& call = *static_cast<ForeignCall*>(given);
  try {
    body(call);
    return TENSPAN_OK;
  } catch (...) {
    return current_status([&call](const char* message) { call.record(message); });
  }
}

/// For a function that belongs to no call, and so has nowhere to leave a message.
TenspanStatus guarded(FunctionRef<void()> body) noexcept {
  try {
    body();
    return TENSPAN_OK;
  } catch (...) {
    return current_status([](const char* /*message*/) {});
  }
}

template <class T>
T& not_null(T* pointer, const char* what) {
  if (pointer == nullptr) fail<ValueError>("{} is null", what);
  return *pointer;
}

TenspanStatus add_operator(TenspanCall* given, const char* signature, const char* documentation, TenspanFunction infer,
                           void* user) {
  return guarded(given, [&](ForeignCall& call) { call.add_operator(signature, documentation, infer, user); });
}

TenspanStatus add_kernel(TenspanCall* given, const char* name, const TenspanKernel* kernel) {
  return guarded(given, [&](ForeignCall& call) { call.add_kernel(name, not_null(kernel, "the kernel")); });
}

TenspanStatus record_failure(TenspanCall* given, TenspanStatus status, const char* message) {
  static_cast<ForeignCall*>(given)->record(message);
  return status;
}

TenspanStatus allocate_arrays(TenspanCall* given, TenspanTensor* tensor) {
  return guarded(given, [&](ForeignCall& call) { call.allocate_tensor(not_null(tensor, "the tensor")); });
}

/// Even with nothing to release, the elements may lie in the library's own image.
std::shared_ptr<void> until_released(ForeignCall& call, void (*release)(void*), void* owner) {
  return {&call, [release, owner, library = call.library()](void* /*call*/) {
            if (release != nullptr) release(owner);
          }};
}

TenspanStatus set_output(TenspanCall* given, std::int64_t index, const TenspanTensor* tensor, void (*release)(void*),
                         void* owner) {
  return guarded(given, [&](ForeignCall& call) {
    const std::shared_ptr<void> kept = until_released(call, release, owner);
    call.set_output(index, not_null(tensor, "the output"), kept);
  });
}

TenspanStatus call_operator(TenspanCall* given, const TenspanRequest* request, const TenspanTensor** outputs,
                            std::int64_t* output_count) {
  return guarded(given, [&](ForeignCall& call) {
    const TenspanRequest& asked = not_null(request, "the request");
    const std::shared_ptr<void> kept = until_released(call, asked.release, asked.owner);
    if (asked.input_count < 0) fail<ValueError>("the number of inputs, {}, is negative", asked.input_count);
    if (asked.input_count > 0) not_null(asked.inputs, "the list of inputs");
    if (asked.attribute_count > 0) not_null(asked.attributes, "the list of attributes");
    const auto& results = call.call_operator(asked.name, {asked.inputs, static_cast<std::size_t>(asked.input_count)},
                                             from_c(asked.attributes, asked.attribute_count), kept);
    not_null(outputs, "the place for the outputs") = results.data();
    not_null(output_count, "the place for their number") = std::ssize(results);
  });
}

void* retain(TenspanCall* given, const void* address) {
  Memory memory = static_cast<ForeignCall*>(given)->retain(address);
  return memory ? new (std::nothrow) Memory(std::move(memory)) : nullptr;
}

void* allocate_bytes(std::size_t bytes, void** handle) {
  Memory* memory = nullptr;
  guarded([&] { memory = new Memory(Host::allocate(std::max<std::size_t>(bytes, 1))); });
  *handle = memory;
  return memory != nullptr ? memory->data() : nullptr;
}

void release_handle(void* handle) { delete static_cast<Memory*>(handle); }

void* find_state(TenspanCall* given, void* (*create)(), void (*destroy)(void*)) {
  void* found = nullptr;
  guarded(given, [&](ForeignCall& call) { found = call.state(not_null(create, "create"), destroy); });
  return found;
}

TenspanStatus find_generator(TenspanCall* given, TenspanGenerator* generator) {
  return guarded(given, [&](ForeignCall& call) {
    not_null(generator, "the place for the generator") = to_c(call.context().generator());
  });
}

void random_block(const TenspanGenerator* generator, std::uint64_t ahead, std::uint32_t* words) {
  std::ranges::copy(from_c(*generator).block(ahead).words, words);
}

std::int64_t thread_count() {
  std::int64_t count = 1;
  guarded([&] { count = num_threads(); });
  return count;
}

TenspanStatus run_in_parallel(std::int64_t count, std::int64_t grain, void (*body)(std::int64_t, std::int64_t, void*),
                              void* user) {
  return guarded(
      [&] { parallel_for(count, grain, [&](std::int64_t begin, std::int64_t end) { body(begin, end, user); }); });
}

}  // namespace

const TenspanHost& host_functions() {
  static constexpr TenspanHost functions{
      .major_version = TENSPAN_INTERFACE_MAJOR,
      .minor_version = TENSPAN_INTERFACE_MINOR,
      .add_operator = &add_operator,
      .add_kernel = &add_kernel,
      .fail = &record_failure,
      .allocate_tensor = &allocate_arrays,
      .set_output = &set_output,
      .call_operator = &call_operator,
      .retain = &retain,
      .allocate = &allocate_bytes,
      .release = &release_handle,
      .state = &find_state,
      .generator = &find_generator,
      .random_block = &random_block,
      .thread_count = &thread_count,
      .parallel_for = &run_in_parallel,
  };
  return functions;
}

}  // namespace tenspan::detail
