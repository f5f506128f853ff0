#pragma once

// One call of an operator, as the program that holds the registry makes it.

#include <mutex>
#include <optional>
#include <vector>

#include "resolution.hpp"
#include "spaces.hpp"
#include "tenspan/random/generator.hpp"

namespace tenspan::detail {

class ProgramCall final : public Call {
 public:
  /// Random numbers are split from `parent`, or from the default generator if that is null.
  ProgramCall(Resolution& resolution, TensorList given, std::optional<FunctionRef<random::Generator()>> parent = {})
      : resolution_(resolution), parent_(parent) {
    name = resolution.schema().name;
    attributes = &resolution.attributes;
    inputs = given;
  }

  std::vector<AnyTensor> forward() {
    output_limit = resolution_.output_limit;
    outputs.reserve(resolution_.schema().outputs.size());
    run(resolution_.choose_kernel(*this).forward);
    if (!gaps.empty() || outputs.size() < resolution_.schema().outputs.size()) {
      fail<Error>("{}: the kernel did not set output {}", name, gaps.empty() ? std::ssize(outputs) : gaps[0]);
    }
    return std::move(outputs);
  }

  std::vector<AnyTensor> backward(TensorList results, TensorList gradients) {
    const OperatorKernel& kernel = resolution_.choose_kernel(*this);
    if (!kernel.backward) fail<TypeError>("{}: the kernel for these inputs has no backward function", name);
    forward_outputs = results;
    output_gradients = gradients;
    check_gradients();
    output_limit = std::ssize(inputs);
    run(kernel.backward);
    outputs.resize(inputs.size());
    return std::move(outputs);
  }

  random::Generator& generator() override {
    if (!generator_) generator_ = parent_ ? (*parent_)() : random::split();
    return *generator_;
  }

  StateSlot& state() override {
    if (!state_lock_) state_lock_ = std::unique_lock(resolution_.state_mutex);
    return resolution_.state;
  }

  void release_state() override { state_lock_ = {}; }

  void* stream() override { return space == "cuda" ? space_support(space).stream(device) : nullptr; }

  Memory allocate(std::string_view /*space*/, std::size_t /*bytes*/) override { return {}; }

  std::vector<AnyTensor> call(std::string_view other, TensorList tensors, const Attributes& settings) override {
    Resolution resolved(resolution_.catalogue, resolution_.find_callee(other), settings, default_engine);
    // Far from the blocks that the kernel reads, so that it makes no difference how many it has used.
    const auto split = [this] {
      return random::Generator(generator().seed(), generator().stream(), far_position + nested_draws_++).split();
    };
    return ProgramCall(resolved, tensors, split).forward();
  }

 private:
  void run(const OperatorFunction& function) {
    OperatorContext context(*this);
    function(context);
  }

  void check_gradients() const {
    const OperatorSchema& schema = resolution_.schema();
    const std::size_t count = forward_outputs.size();
    if (count < schema.outputs.size() || std::cmp_greater(count, resolution_.output_limit)) {
      fail<ValueError>("{}: {} outputs were given to the backward function of {}", name, count, schema.signature);
    }
    if (output_gradients.size() == 0 || output_gradients.size() > count) {
      fail<ValueError>("{}: {} gradients were given for {} outputs", name, output_gradients.size(), count);
    }
    for (std::size_t index = 0; index < output_gradients.size(); ++index) {
      const AnyTensor& gradient = output_gradients[index];
      const AnyTensor& result = forward_outputs[index];
      if (gradient.shape() != result.shape()) {
        fail<ShapeError>("{}: output {} has shape {}, but its gradient has shape {}", name, index, result.shape(),
                         gradient.shape());
      }
      if (gradient.dtype() != result.dtype()) {
        fail<TypeError>("{}: output {} is {}, but its gradient is {}", name, index, result.dtype(), gradient.dtype());
      }
    }
  }

  static constexpr std::uint64_t far_position = std::uint64_t{1} << 63;

  Resolution& resolution_;
  std::uint64_t nested_draws_ = 0;
  std::optional<FunctionRef<random::Generator()>> parent_;
  std::optional<random::Generator> generator_;
  std::unique_lock<std::recursive_mutex> state_lock_;
};

}  // namespace tenspan::detail
