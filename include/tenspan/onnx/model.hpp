#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tenspan/core/named_tensors.hpp"

namespace tenspan {

class Registry;

namespace detail::runner {
class Program;
}

namespace onnx {

/// One axis of a declared shape.
struct Dimension {
  /// -1 if it may change from run to run.
  std::int64_t extent = -1;
  /// What the file calls such an axis, if anything.
  std::string name = {};
};

/// An input or an output, as the file declares it. For an output, that is only a hint.
struct Port {
  /// What a run knows it by.
  std::string name;
  /// The element type.
  DType dtype = DType::float32;
  /// None if even the rank is left open.
  std::optional<std::vector<Dimension>> shape = {};
};

/// A port's type and shape, such as "float32 (batch, ?, 8)".
std::string to_string(const Port& port);

/// The settings of `Model::load`.
struct LoadOptions {
  /// Whether to fold constants, fuse nodes, pack weights, offer groups of nodes to libraries, and plan runs.
  bool optimize = true;
  /// Where custom operators are looked up while loading; by default, `operators()`.
  const Registry* operators = nullptr;
};

/// A graph and its weights. It never changes, and copies of it and their sessions, on any threads, share the weights.
class Model {
 public:
  /// Reads a file, and any external data in its folder. Throws FileError if it is malformed, or with a list of all that
  /// it needs and Tenspan lacks.
  static Model load(const std::filesystem::path& path, const LoadOptions& options = {});
  /// The same from memory, which it does not keep. Such a model cannot have external data.
  static Model from_bytes(std::span<const std::byte> bytes, const LoadOptions& options = {});

  // With no move, there is no empty state.
  Model(const Model&) = default;
  Model& operator=(const Model&) = default;

  /// What a run must be given, in the file's order. Inputs that have a value in the file count as weights.
  [[nodiscard]] const std::vector<Port>& inputs() const;
  /// What a run gives, in the file's order.
  [[nodiscard]] const std::vector<Port>& outputs() const;
  /// The file's own keys, and where it has them "producer_name", "producer_version" and "doc_string".
  [[nodiscard]] const std::map<std::string, std::string, std::less<>>& metadata() const;
  /// The version of ONNX's own operators that it uses, or 0 if it uses none.
  [[nodiscard]] std::int64_t opset() const;
  /// How many nodes of each operator it has, in subgraphs and functions too.
  [[nodiscard]] std::map<std::string, std::int64_t> operator_counts() const;
  /// The main graph's initializers, read-only, by name.
  [[nodiscard]] NamedTensors weights() const;

  /// The read-only value of an output, or nothing unless constant folding gives it. Throws IndexError if there is no
  /// such output.
  [[nodiscard]] std::optional<AnyTensor> constant_output(std::string_view name) const;

 private:
  friend class Session;
  explicit Model(std::shared_ptr<const detail::runner::Program> program) : program_(std::move(program)) {}

  std::shared_ptr<const detail::runner::Program> program_;
};

}  // namespace onnx
}  // namespace tenspan
