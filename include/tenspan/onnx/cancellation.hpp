#pragma once

#include <concepts>
#include <optional>

#include "tenspan/core/function_ref.hpp"

namespace tenspan::onnx {

/// A question that a run asks between its kernels, on its own thread. Once the answer is yes, the run throws
/// CancelledError. It only refers to the function, so write that in the call: `session.run(inputs, [&] { ... })`.
class Cancellation {
 public:
  /// The function says whether to stop.
  template <std::predicate Question>
  Cancellation(const Question& question) : question_(question) {}

  /// For a run that goes on to its end.
  static Cancellation never() { return Cancellation(std::nullopt); }

  /// Asks the question.
  [[nodiscard]] bool is_requested() const { return question_ && (*question_)(); }

 private:
  explicit Cancellation(std::nullopt_t /*none*/) {}

  std::optional<FunctionRef<bool()>> question_;
};

}  // namespace tenspan::onnx
