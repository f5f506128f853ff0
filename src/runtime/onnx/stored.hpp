#pragma once

// A model as its file has it, with values known by name. Names point into the file's bytes.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "external_data.hpp"
#include "tenspan/onnx/model.hpp"
#include "tenspan/runtime/attributes.hpp"

namespace tenspan::detail::runner {

/// How deep subgraphs and calls of functions may nest, together.
inline constexpr int most_nesting = 32;
/// How many nodes, attributes, tensors and ports a model may have, in its file and again with its functions expanded.
inline constexpr std::int64_t most_records = 1 << 20;

/// What a model needs and the library lacks. Loading collects them, to report them all at once.
using Problems = std::vector<std::string>;

/// The element type for one of ONNX's numbers, if the library has it.
std::optional<DType> dtype_for(std::int64_t number);
/// ONNX's name for it.
std::string type_name(std::int64_t number);

/// An integer type of under 8 bits. Its values are held one to a byte.
struct NarrowType {
  [[nodiscard]] DType holder() const { return is_signed ? DType::int8 : DType::uint8; }
  [[nodiscard]] int least() const { return is_signed ? -(1 << (bits - 1)) : 0; }
  [[nodiscard]] int most() const { return least() + (1 << bits) - 1; }

  int bits;
  bool is_signed;
};

/// The one for one of ONNX's numbers, if it names such a type.
std::optional<NarrowType> narrow_type_for(std::int64_t number);

struct StoredTensor {
  std::string_view name;
  AnyTensor value;
  /// ONNX's number for its type if that is narrow, and else 0.
  std::int64_t narrow_type = 0;
};

/// Reads a `TensorProto`.
StoredTensor read_tensor(std::string_view message, const ExternalData& external, Problems& problems);

struct StoredGraph;

struct StoredAttribute {
  std::string_view name;
  /// In a function, the caller's attribute that gives the value.
  std::string_view reference;
  /// A list of texts is joined with commas. A tensor or a graph has the text "tensor" or "graph".
  std::optional<Attribute> value;
  std::shared_ptr<const StoredTensor> tensor;
  std::shared_ptr<const StoredGraph> graph;
};

struct StoredNode {
  std::string_view name;
  std::string_view type;
  /// Empty for ONNX's own.
  std::string_view domain;
  std::string_view overload;
  /// One that is left out has an empty name.
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> outputs;
  std::vector<StoredAttribute> attributes;
};

struct StoredGraph {
  std::vector<StoredNode> nodes;
  std::vector<StoredTensor> initializers;
  std::vector<onnx::Port> inputs;
  std::vector<onnx::Port> outputs;
};

/// The version of each domain.
using Opsets = std::map<std::string_view, std::int64_t>;

struct StoredFunction {
  /// Its name, parameters and default attributes, in the form of a call.
  StoredNode heading;
  std::vector<StoredNode> nodes;
  Opsets opsets;
};

struct StoredModel {
  std::shared_ptr<const StoredGraph> graph;
  std::vector<StoredFunction> functions;
  Opsets opsets;
  std::map<std::string, std::string, std::less<>> metadata;
};

/// Throws FileError if it is malformed.
StoredModel read_model(std::string_view bytes, const ExternalData& external, Problems& problems);

}  // namespace tenspan::detail::runner
