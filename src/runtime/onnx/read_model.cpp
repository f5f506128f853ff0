// The numbers are those of the fields in onnx.proto. Fields that say nothing of what a model computes are passed over.

#include <utility>

#include "stored.hpp"
#include "wire.hpp"

namespace tenspan::detail::runner {
namespace {

/// The last field of that number, or nothing.
std::optional<Fields> field_of(std::string_view message, std::uint64_t number) {
  std::optional<Fields> found;
  for (Fields field(message); field.next();) {
    if (field.number() == number) found = field;
  }
  return found;
}

std::string_view text_of(std::string_view message, std::uint64_t number) {
  const std::optional<Fields> field = field_of(message, number);
  return field ? field->bytes() : "";
}

std::int64_t integer_of(std::string_view message, std::uint64_t number, std::int64_t absent = 0) {
  const std::optional<Fields> field = field_of(message, number);
  return field ? field->integer() : absent;
}

std::string_view usual_domain(std::string_view domain) { return domain == "ai.onnx" ? "" : domain; }

void add_opset(Opsets& opsets, std::string_view message) {
  opsets[usual_domain(text_of(message, 1))] = integer_of(message, 2);
}

std::vector<onnx::Dimension> read_shape(std::string_view message) {
  std::vector<onnx::Dimension> shape;
  for (Fields field(message); field.next();) {
    if (field.number() != 1) continue;
    if (std::ssize(shape) == max_rank) fail<FileError>("a declared shape has more than {} axes", max_rank);
    shape.push_back(
        {std::max<std::int64_t>(integer_of(field.bytes(), 1, -1), -1), std::string(text_of(field.bytes(), 2))});
  }
  return shape;
}

/// An attribute's value. An empty list or a default value may have no field, so its stated type decides.
class AttributeFields {
 public:
  void take(const Fields& field) {
    // clang-format off
    switch (field.number()) {
      case 2: real_ = field.real(), seen_ = real; break;
      case 3: integer_ = field.integer(), seen_ = integer; break;
      case 4: text_ = field.bytes(), seen_ = text; break;
      case 5: seen_ = tensor; break;
      case 6: seen_ = graph; break;
      case 7: field.append_reals<float>(reals_), seen_ = reals; break;
      case 8: field.append_integers(integers_), seen_ = integers; break;
      case 9: text_.append(seen_ == texts ? "," : "").append(field.bytes()), seen_ = texts; break;
      case 14: seen_ = type; break;
      case 20: stated_ = field.integer(); break;
      default: break;
    }
    // clang-format on
  }

  [[nodiscard]] std::optional<Attribute> value() const {
    // clang-format off
    switch (stated_ != 0 ? stated_ : seen_) {
      case real: return Attribute(real_);
      case integer: return Attribute(integer_);
      case text: case texts: return Attribute(text_);
      case tensor: return Attribute("tensor");
      case graph: return Attribute("graph");
      case type: return Attribute("type");
      case reals: return Attribute(reals_);
      case integers: return Attribute(integers_);
      default: return {};
    }
    // clang-format on
  }

 private:
  enum Kind : std::int64_t { real = 1, integer, text, tensor, graph, reals, integers, texts, type = 13 };

  std::int64_t stated_ = 0;
  std::int64_t seen_ = 0;
  float real_ = 0;
  std::int64_t integer_ = 0;
  std::string text_;
  std::vector<double> reals_;
  std::vector<std::int64_t> integers_;
};

class ModelReader {
 public:
  ModelReader(const ExternalData& external, Problems& problems) : external_(external), problems_(problems) {}

  StoredModel model(std::string_view message) {
    StoredModel model;
    for (Fields field(message); field.next();) {
      // clang-format off
      switch (field.number()) {
        case 2: note(model, "producer_name", field.bytes()); break;
        case 3: note(model, "producer_version", field.bytes()); break;
        case 6: note(model, "doc_string", field.bytes()); break;
        case 7: model.graph = graph(field.bytes(), 0); break;
        case 8: add_opset(model.opsets, field.bytes()); break;
        case 14: model.metadata[std::string(text_of(field.bytes(), 1))] = text_of(field.bytes(), 2); break;
        case 25: model.functions.push_back(function(field.bytes())); break;
        default: break;
      }
      // clang-format on
    }
    if (model.graph == nullptr) fail<FileError>("it is no ONNX model: it has no graph");
    return model;
  }

 private:
  static void note(StoredModel& model, const char* key, std::string_view text) {
    if (!text.empty()) model.metadata.emplace(key, text);
  }

  void count_record() {
    if (++records_ > most_records) fail<FileError>("it has more than {} nodes, attributes and tensors", most_records);
  }

  std::shared_ptr<const StoredGraph> graph(std::string_view message, int depth) {
    if (depth > most_nesting) fail<FileError>("its subgraphs nest more than {} deep", most_nesting);
    auto graph = std::make_shared<StoredGraph>();
    for (Fields field(message); field.next();) {
      // clang-format off
      switch (field.number()) {
        case 1: graph->nodes.push_back(node(field.bytes(), depth)); break;
        case 5: graph->initializers.push_back(tensor(field.bytes())); break;
        case 11: graph->inputs.push_back(port(field.bytes(), depth)); break;
        case 12: graph->outputs.push_back(port(field.bytes(), depth)); break;
        case 15: graph->initializers.push_back(sparse_tensor(field.bytes())); break;
        default: break;
      }
      // clang-format on
    }
    return graph;
  }

  StoredTensor tensor(std::string_view message) {
    count_record();
    return read_tensor(message, external_, problems_);
  }

  StoredTensor sparse_tensor(std::string_view message) {
    count_record();
    const std::string_view name = text_of(text_of(message, 1), 8);
    problems_.push_back(fill_in("the tensor {} is sparse", quoted_name(name)));
    return {name, {}};
  }

  /// A subgraph need not declare its types, and may pass sequences and optionals.
  onnx::Port port(std::string_view message, int depth) {
    count_record();
    onnx::Port port{std::string(text_of(message, 1))};
    const std::string_view type = text_of(message, 2);
    if (field_of(type, 5) || field_of(type, 8))
      problems_.push_back(fill_in("{} is no dense tensor", quoted_name(port.name)));
    if (depth == 0 && (field_of(type, 4) || field_of(type, 9))) {
      problems_.push_back(fill_in("{} is no dense tensor: a sequence or an optional must stay inside the model",
                                  quoted_name(port.name)));
    }
    const std::string_view tensor_type = text_of(type, 1);
    const std::int64_t element = integer_of(tensor_type, 1);
    if (element != 0 && !dtype_for(element))
      problems_.push_back(fill_in("{} has the element type {}", quoted_name(port.name), type_name(element)));
    port.dtype = dtype_for(element).value_or(DType::float32);
    if (const std::optional<Fields> shape = field_of(tensor_type, 2)) port.shape = read_shape(shape->bytes());
    return port;
  }

  StoredNode node(std::string_view message, int depth) {
    count_record();
    StoredNode node;
    for (Fields field(message); field.next();) {
      // clang-format off
      switch (field.number()) {
        case 1: node.inputs.push_back(field.bytes()); break;
        case 2: node.outputs.push_back(field.bytes()); break;
        case 3: node.name = field.bytes(); break;
        case 4: node.type = field.bytes(); break;
        case 5: node.attributes.push_back(attribute(field.bytes(), depth)); break;
        case 7: node.domain = usual_domain(field.bytes()); break;
        case 8: node.overload = field.bytes(); break;
        default: break;
      }
      // clang-format on
    }
    return node;
  }

  StoredAttribute attribute(std::string_view message, int depth) {
    count_record();
    StoredAttribute attribute;
    AttributeFields value;
    for (Fields field(message); field.next();) {
      value.take(field);
      if (field.number() == 1) attribute.name = field.bytes();
      if (field.number() == 5) attribute.tensor = std::make_shared<StoredTensor>(tensor(field.bytes()));
      if (field.number() == 6) attribute.graph = graph(field.bytes(), depth + 1);
      if (field.number() == 21) attribute.reference = field.bytes();
    }
    attribute.value = value.value();
    return attribute;
  }

  StoredFunction function(std::string_view message) {
    count_record();
    StoredFunction function;
    for (Fields field(message); field.next();) {
      // clang-format off
      switch (field.number()) {
        case 1: function.heading.type = field.bytes(); break;
        case 4: function.heading.inputs.push_back(field.bytes()); break;
        case 5: function.heading.outputs.push_back(field.bytes()); break;
        case 6: count_record(), function.heading.attributes.emplace_back().name = field.bytes(); break;
        case 7: function.nodes.push_back(node(field.bytes(), 0)); break;
        case 9: add_opset(function.opsets, field.bytes()); break;
        case 10: function.heading.domain = usual_domain(field.bytes()); break;
        case 11: function.heading.attributes.push_back(attribute(field.bytes(), 0)); break;
        case 13: function.heading.overload = field.bytes(); break;
        default: break;
      }
      // clang-format on
    }
    return function;
  }

  const ExternalData& external_;
  Problems& problems_;
  std::int64_t records_ = 0;
};

}  // namespace

StoredModel read_model(std::string_view bytes, const ExternalData& external, Problems& problems) {
  return ModelReader(external, problems).model(bytes);
}

}  // namespace tenspan::detail::runner
