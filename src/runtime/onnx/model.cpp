#include "tenspan/onnx/model.hpp"

#include <algorithm>

#include "program.hpp"
#include "recording.hpp"
#include "tenspan/io/files/byte_source.hpp"

namespace tenspan::onnx {

using detail::runner::Folders;
using detail::runner::Program;

namespace {

/// A folder that cannot be resolved is left out, since a model with no external data needs none.
Folders folders_of_model(const std::filesystem::path& file) {
  Folders folders{detail::resolved_path(detail::absolute_path(file).parent_path()),
                  detail::resolved_path(file).parent_path()};
  std::erase(folders, std::filesystem::path());
  return folders;
}

}  // namespace

std::string to_string(const Port& port) {
  std::string text(to_string(port.dtype));
  if (!port.shape) return text + " of any shape";
  text += " (";
  for (const Dimension& axis : *port.shape) {
    if (&axis != port.shape->data()) text += ", ";
    text += axis.extent >= 0 ? std::to_string(axis.extent) : axis.name.empty() ? "?" : detail::excerpt(axis.name, 100);
  }
  return text + (port.shape->size() == 1 ? ",)" : ")");
}

Model Model::load(const std::filesystem::path& path, const LoadOptions& options) {
  constexpr std::uint64_t most_bytes = INT32_MAX;
  const detail::InputFile file("Model::load", path);
  if (file.size() > most_bytes) detail::fail<FileError>("{}: it is larger than an ONNX file can be", file.context());
  const Memory bytes = Host::allocate(file.size());
  file.read(0, bytes.data(), file.size());
  try {
    const std::string_view contents(static_cast<const char*>(bytes.data()), file.size());
    return Model(std::make_shared<Program>(contents, folders_of_model(path), options));
  } catch (const AllocationError&) {
    throw;
  } catch (const Error& error) {
    throw FileError(file.context() + ": " + error.what());
  }
}

Model Model::from_bytes(std::span<const std::byte> bytes, const LoadOptions& options) {
  try {
    const std::string_view contents(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return Model(std::make_shared<Program>(contents, Folders(), options));
  } catch (const AllocationError&) {
    throw;
  } catch (const Error& error) {
    throw FileError(std::string("Model::from_bytes: ") + error.what());
  }
}

const std::vector<Port>& Model::inputs() const { return program_->graph().input_ports; }

const std::vector<Port>& Model::outputs() const { return program_->graph().output_ports; }

const std::map<std::string, std::string, std::less<>>& Model::metadata() const { return program_->metadata; }

std::int64_t Model::opset() const { return program_->opset; }

std::map<std::string, std::int64_t> Model::operator_counts() const { return program_->operator_counts; }

NamedTensors Model::weights() const { return program_->weights(); }

std::optional<AnyTensor> Model::constant_output(std::string_view name) const {
  const auto port = std::ranges::find(outputs(), name, &Port::name);
  if (port == outputs().end()) detail::fail<IndexError>("constant_output: the model has no output '{}'", name);
  program_->fold(program_->graph());
  const AnyTensor* const value = program_->constant(program_->graph().outputs[port - outputs().begin()]);
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

}  // namespace tenspan::onnx
