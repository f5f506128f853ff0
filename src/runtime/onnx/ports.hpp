#pragma once

// Finds a model's inputs and outputs by name, and checks the tensors that are given for them.

#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "graph.hpp"
#include "location.hpp"
#include "tenspan/core/named_tensors.hpp"

namespace tenspan::detail::runner {

/// Throws TypeError unless the tensor is dense, and is on the host or at the session's location.
void check_is_usable(const char* role, std::string_view name, const AnyTensor& tensor, Location location);

/// Throws unless a result can be written over the target.
void check_output(std::string_view name, const AnyTensor& result, const AnyTensor& target, Location location);

class Ports {
 public:
  /// The graph must outlast it.
  explicit Ports(const Graph& graph);

  [[nodiscard]] const std::vector<onnx::Port>& outputs() const { return outputs_; }
  [[nodiscard]] std::size_t input_count() const { return inputs_.size(); }
  [[nodiscard]] bool has_input(std::string_view name) const { return input_positions_.contains(name); }

  /// These throw IndexError for a name that the model lacks.
  [[nodiscard]] std::size_t input_position(std::string_view name) const;
  [[nodiscard]] std::size_t output_position(std::string_view name) const;

  /// Sets the entry of each named input. The others stay as they are.
  void put_in_order(const NamedTensors& named, std::vector<const AnyTensor*>& inputs) const;
  /// Throws if an input is null or does not fit.
  void check_inputs(const std::vector<const AnyTensor*>& inputs, Location location) const;

 private:
  using Positions = std::unordered_map<std::string_view, std::size_t>;

  const std::vector<onnx::Port>& inputs_;
  const std::vector<onnx::Port>& outputs_;
  Positions input_positions_;
  Positions output_positions_;
};

}  // namespace tenspan::detail::runner
