#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenspan/core/named_tensors.hpp"
#include "tenspan/onnx/cancellation.hpp"
#include "tenspan/onnx/model.hpp"

namespace tenspan {
class AnyVariable;

namespace detail::runner {
class Runner;
}

namespace onnx {

/// The settings of a `Session`.
struct SessionOptions {
  /// For the random nodes. With none, their generator is split from the default one.
  std::optional<std::uint64_t> seed = {};
  /// Whether to time each node.
  bool profile = false;
  /// The index of the CUDA device to run on. With none, it runs on the CPU.
  std::optional<int> device = {};
  /// Whether new outputs stay on that device, and are not copied to the host.
  bool outputs_on_device = false;
  /// The most bytes that the tensors of one run may take at once, beside the weights and the inputs. A run that needs
  /// more throws AllocationError.
  std::size_t memory_limit = std::size_t{32} << 30;
};

/// The time that one node took, together with any that were fused into it.
struct NodeProfile {
  /// The node's name, or else that of its first output.
  std::string name;
  /// Its operator.
  std::string type;
  /// Over all runs.
  double seconds = 0;
};

/// Runs a model, on the CPU or on a CUDA device. Any threads may use it at once.
class Session {
 public:
  /// It keeps the model alive.
  explicit Session(const Model& model, const SessionOptions& options = {});
  Session(Session&& other) noexcept;
  Session& operator=(Session&& other) noexcept;
  ~Session();

  /// Gives every output as a new tensor. The inputs are any dense views, on the host or on the session's device, and
  /// are not kept. One that is missing, unknown or does not fit is named in the error.
  NamedTensors run(const NamedTensors& inputs, Cancellation cancellation = Cancellation::never());

  /// Writes the named outputs over the given tensors, which must have their shapes and types. They are written last,
  /// so they may lie over the inputs, and a run that throws leaves them as they were.
  void run(const NamedTensors& inputs, const NamedTensors& outputs, Cancellation cancellation = Cancellation::never());

  /// Runs the model on the host, and records it for `backward`. Each variable stands for the input or the weight of its
  /// name, and the other inputs are plain tensors. Include `runtime/variable.hpp` for this.
  detail::exposed::NamedMap<AnyVariable> record(const NamedTensors& inputs,
                                                const detail::exposed::NamedMap<AnyVariable>& variables);

  /// Runs the model, and gives the dense gradients of an output for the named inputs and weights. They are those of
  /// the sum of the output times a seed of its shape, which may be left out if the output has one element.
  NamedTensors gradients(const NamedTensors& inputs, std::string_view output, const std::vector<std::string>& names,
                         const AnyTensor& seed = {});

  /// The weights that it runs with, read-only.
  [[nodiscard]] NamedTensors weights() const;

  /// Takes copies of some new weights, which must have the old ones' shapes and types. The model and its other sessions
  /// keep theirs. The next run packs the weights again, and custom operators start with a new state.
  void set_weights(const NamedTensors& weights);

  /// Starts the random nodes anew.
  void seed(std::uint64_t number);

  /// The nodes that ran a kernel since the last call of this, the slowest first. Empty unless the option is set.
  std::vector<NodeProfile> take_profile();

 private:
  friend class CarriedState;

  [[nodiscard]] detail::runner::Runner& runner() const;

  std::unique_ptr<detail::runner::Runner> runner_;
};

}  // namespace onnx
}  // namespace tenspan
