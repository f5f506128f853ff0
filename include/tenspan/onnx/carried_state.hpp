#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tenspan/onnx/session.hpp"

namespace tenspan::detail::runner {
class SessionCall;
}

namespace tenspan::onnx {

/// An output that is the next step's input.
struct StateLink {
  /// The input's name.
  std::string input;
  /// The output's name.
  std::string output;
  /// The axis that has a row for each member of the batch.
  std::int64_t batch_axis = 0;
  /// The axis along which the state grows from step to step, as a decoder's cache of keys and values does. The model
  /// must fix the extents of all but these two.
  std::optional<std::int64_t> growing_axis = {};
};

/// The links of a decoder's cache: each input named like `past_key_values.0.key` or `past_0`, with its output
/// `present.0.key` or `present_0`. Their last axes are batch, heads, places and width. Throws ValueError if it has
/// none.
std::vector<StateLink> key_value_links(const Model& model);

/// Carries a recurrent model's state, or a decoder's cache, from each step to the next. A step that throws leaves it as
/// it was. It is for one thread at a time, and moves to the device of the session that steps it.
class CarriedState {
 public:
  /// Zeros, in the shapes that the model declares for the inputs. A state that grows starts empty.
  CarriedState(const Model& model, std::vector<StateLink> links, std::int64_t batch);
  CarriedState(CarriedState&&) = default;
  CarriedState& operator=(CarriedState&&) = default;

  /// Runs a session on the state and the other inputs, keeps the new state, and gives all the outputs but those that
  /// grow.
  NamedTensors step(Session& session, const NamedTensors& inputs, Cancellation cancellation = Cancellation::never());
  /// The same, but writes the named outputs over the given tensors.
  void step(Session& session, const NamedTensors& inputs, const NamedTensors& outputs,
            Cancellation cancellation = Cancellation::never());

  /// Zeroes all of it, and empties what grows.
  void reset();
  /// Zeroes these members of the batch, and shortens nothing. Throws IndexError if one does not exist.
  void reset_rows(const std::vector<std::int64_t>& rows);

  /// The state by the names of its inputs. Its elements may be read, to save it, or written, to restore it. A view of
  /// what grows holds only until the next step.
  [[nodiscard]] const NamedTensors& tensors() const { return state_; }

 private:
  void refuse_carried(const NamedTensors& given, std::string StateLink::* name) const;
  void move_to(int location);
  void run(detail::runner::SessionCall& call, const detail::runner::Runner& runner);
  /// Does all that may fail before the state changes.
  void make_room(const detail::runner::SessionCall& call, const detail::runner::Runner& runner);
  void advance(const detail::runner::SessionCall& call, const detail::runner::Runner& runner);

  std::vector<StateLink> links_;
  std::int64_t batch_;
  NamedTensors state_;
  /// For each link, the tensor that its state is the start of.
  std::vector<AnyTensor> buffers_;
};

}  // namespace tenspan::onnx
