#pragma once

// What a session is behind its handle. Each run borrows a worker, so that threads can run at once.

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "plan_cache.hpp"
#include "ports.hpp"

namespace tenspan::detail::runner {

/// All that one run at a time needs.
struct Worker {
  std::shared_ptr<const Program> program;
  RunState state;
  PlanCache plans;
  std::vector<const AnyTensor*> inputs;
  /// The outputs of a run that was not simply repeated.
  std::vector<AnyTensor> fresh_results;
  /// The call of `seed` that its generators follow.
  std::uint64_t seeding = 0;
  bool is_busy = false;
};

class Runner {
 public:
  Runner(const std::shared_ptr<const Program>& program, const onnx::SessionOptions& options);

  [[nodiscard]] const Ports& ports() const { return ports_; }
  [[nodiscard]] Location location() const { return options_.device.value_or(on_host); }
  /// Where new outputs go.
  [[nodiscard]] Location output_location() const { return options_.outputs_on_device ? location() : on_host; }
  void check_output_names(const NamedTensors& outputs) const;

  /// The first worker that is idle, or a new one. So runs that take turns all have the same.
  Worker& borrow_worker();
  void give_back(Worker& worker) noexcept;

  [[nodiscard]] NamedTensors weights() const;
  void set_weights(const NamedTensors& named);
  void seed(std::uint64_t number);
  std::vector<onnx::NodeProfile> take_profile();

 private:
  const onnx::SessionOptions options_;
  /// It keeps the graph, which all the session's programs share.
  std::shared_ptr<const Program> program_;
  const Ports ports_;

  mutable std::mutex mutex_;
  std::shared_ptr<CustomOperators> custom_operators_ = std::make_shared<CustomOperators>();
  random::Generator generator_;
  std::uint64_t seedings_ = 1;
  NodeSeconds seconds_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

/// Throws unless the graph has such a weight, and the tensor can take its place.
Slot slot_of_weight(const char* op, const Graph& graph, std::string_view name, const AnyTensor& tensor);

}  // namespace tenspan::detail::runner
