#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "catalogue.hpp"
#include "tenspan/runtime/operator.hpp"

namespace tenspan::detail {

/// What an `Operator` shares with its copies: all that can be settled before the inputs are known.
struct Resolution {
  struct Candidate {
    const OperatorKernel* kernel;
    TypeSet types;
    /// The usual case, which needs no comparing of names that are known only at run time.
    bool dense_on_host;
  };

  /// Checks the attributes and the engine.
  Resolution(std::weak_ptr<const Catalogue> from, std::shared_ptr<const OperatorRecord> found, const Attributes& given,
             std::string_view engine);

  [[nodiscard]] const OperatorSchema& schema() const { return record->schema; }

  /// Throws ValueError unless the operator takes so many inputs.
  void check_arity(std::size_t count) const;

  /// Throws TypeError unless an input may have this type, where the kernel is chosen for `common`.
  void check_type(std::size_t input, const Shape& shape, DType given, DType common) const;

  /// The first input that was not left out, and if so asked has no stated type; or else `count`.
  std::size_t first_given(std::size_t count, bool untyped, const auto& shape_of) const {
    std::size_t input = 0;
    while (input < count &&
           ((untyped && states_types && !declared(input).types.empty()) || is_absent(input, shape_of(input))))
      ++input;
    return input;
  }

  [[nodiscard]] bool is_absent(std::size_t input, const Shape& shape) const {
    return input >= fewest_inputs && input < schema().inputs.size() && is_left_out(shape);
  }

  [[nodiscard]] const TensorSchema& declared(std::size_t input) const {
    return schema().inputs[std::min(input, schema().inputs.size() - 1)];
  }

  /// An operator for its kernel to call: itself, one of its registry, or else one of the library's own.
  [[nodiscard]] std::shared_ptr<const OperatorRecord> find_callee(std::string_view name) const;

  /// Whether a kernel that is meant for just that space takes dense inputs of these types.
  [[nodiscard]] bool has_kernel_in(std::string_view space, TensorList inputs) const;

  /// Checks the call's inputs, sets its type, space and device, and finds its kernel.
  const OperatorKernel& choose_kernel(Call& call) const;

  /// Weak, since a kernel in the catalogue may hold an `Operator`.
  std::weak_ptr<const Catalogue> catalogue;
  std::shared_ptr<const OperatorRecord> record;
  Attributes attributes;
  std::vector<Candidate> candidates;
  std::size_t fewest_inputs = 0;
  std::size_t most_inputs = SIZE_MAX;
  std::int64_t output_limit = most_outputs;
  bool states_types = false;
  /// For a call that lacks the inputs to say so.
  DType stated_dtype = DType::float32;
  std::string stated_space = "host";
  int stated_device = default_device;

  std::recursive_mutex state_mutex;
  StateSlot state;
};

struct OperatorAccess {
  static Resolution& resolution(const Operator& op) { return *op.resolution_; }
};

}  // namespace tenspan::detail
