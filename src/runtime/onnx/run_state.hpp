#pragma once

// What a run works with, be it traced or repeated.

#include <bit>
#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "device_weights.hpp"
#include "graph.hpp"
#include "memory_limit.hpp"
#include "tenspan/random/generator.hpp"

namespace tenspan::detail::runner {

/// Says that an input is the start of a longer buffer, so that joining more to it need not copy it.
struct Room {
  std::int64_t axis = 0;
  /// The buffer's extent along that axis; 0 if the input has no room.
  std::int64_t capacity = 0;
  /// The output that may stay in the buffer.
  std::size_t output = 0;
};

/// A session's own instance of each custom operator, since they may keep state.
class CustomOperators {
 public:
  Operator of(const Node& node) {
    const std::lock_guard lock(mutex_);
    if (!instances_.contains(&node)) instances_.emplace(&node, node.custom->with_new_state());
    return instances_.at(&node);
  }

 private:
  std::mutex mutex_;
  std::unordered_map<const Node*, Operator> instances_;
};

class Generators {
 public:
  Generators() = default;
  /// Runs that go on at once have different lanes, and so different numbers.
  Generators(const random::Generator& start, std::uint64_t lane) : lane_(lane), shared_(in_lane(start)) {}

  random::Generator& shared() { return shared_; }

  /// A node with the attribute `seed` has a generator of its own.
  random::Generator& of(const Node& node) {
    const Attribute* const seed = node.rule != nullptr ? node.attributes.find("seed") : nullptr;
    if (seed == nullptr) return shared_;
    return own_.try_emplace(&node, in_lane(random::Generator(std::bit_cast<std::uint64_t>(seed->real()))))
        .first->second;
  }

 private:
  [[nodiscard]] random::Generator in_lane(const random::Generator& start) const {
    return lane_ == 0 ? start : random::Generator(start.seed(), start.stream(), UINT64_MAX - lane_).split();
  }

  std::uint64_t lane_ = 0;
  random::Generator shared_;
  std::unordered_map<const Node*, random::Generator> own_;
};

using NodeSeconds = std::map<const Node*, double>;

struct RunState {
  /// Runs `work`, and adds its time to the node's if there is a profile.
  void timed(const Node& node, const auto& work) {
    if (!profiles) return work();
    const auto start = std::chrono::steady_clock::now();
    work();
    seconds[&node] += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  void stop_if_cancelled() const {
    if (cancellation.is_requested()) fail<CancelledError>("it was cancelled");
  }

  Generators generators;
  std::shared_ptr<CustomOperators> custom_operators;
  /// The outputs of the custom operators that this run has called. If its plan turns out not to hold, the trace that
  /// follows takes them from here, so that none is called twice.
  std::deque<std::vector<AnyTensor>> custom_results;
  bool profiles = false;
  NodeSeconds seconds;
  MemoryAccount memory;
  onnx::Cancellation cancellation = onnx::Cancellation::never();
  /// Where the kernels run.
  Location location = on_host;
  const DeviceWeights* device_weights = nullptr;
};

/// Throws the exception that is being handled again, as the same kind of error, with the context before its message.
[[noreturn]] void rethrow_within(const std::string& context);

}  // namespace tenspan::detail::runner
