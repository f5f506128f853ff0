#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "runner.hpp"
#include "tenspan/runtime/variable.hpp"

namespace tenspan::detail::runner {

/// One call of a session, which has a worker to itself while it lasts.
class SessionCall {
 public:
  /// The inputs must outlast it.
  SessionCall(Runner& runner, const NamedTensors& inputs, onnx::Cancellation cancellation);

  /// The inputs in the model's order, with null for each that is still missing.
  std::vector<const AnyTensor*>& inputs() { return worker_->inputs; }

  /// There is a room for each input, or for none.
  void run(std::span<const Room> rooms = {});

  /// An output of the run, which lasts as long as this does.
  [[nodiscard]] const AnyTensor& result(std::size_t position) const { return (*results_)[position]; }
  /// The same as a tensor for the caller to keep. Each output may be taken once.
  AnyTensor take(std::size_t position);
  /// Throws unless `write` can write the named outputs over these tensors.
  void check_targets(const NamedTensors& outputs) const;
  void write(const NamedTensors& outputs) const;

  /// Runs the model on the host for a gradient, with variables for some inputs and weights.
  NamedVariables record(const NamedVariables& variables);

 private:
  struct GiveBack {
    void operator()(Worker* worker) const { runner->give_back(*worker); }
    Runner* runner;
  };

  void trace(const Run& run);

  Runner& runner_;
  std::unique_ptr<Worker, GiveBack> worker_;
  Ceiling ceiling_;
  const std::vector<AnyTensor>* results_ = nullptr;
};

}  // namespace tenspan::detail::runner
