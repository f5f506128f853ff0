#include "loader.hpp"

#include "foreign_call.hpp"
#include "tenspan/io/files/path.hpp"

namespace tenspan::detail {
namespace {

TenspanFunction find_entry(const LibraryHandle& library, const std::string& path) {
  const auto describe_itself = reinterpret_cast<decltype(&tenspan_library)>(library->find("tenspan_library"));
  const TenspanLibrary* const description = describe_itself != nullptr ? describe_itself() : nullptr;
  if (description == nullptr)
    fail<FileError>("load_library: '{}' is not an operator library: it exports no tenspan_library", path);
  if (description->major_version != TENSPAN_INTERFACE_MAJOR || description->minor_version > TENSPAN_INTERFACE_MINOR) {
    fail<FileError>("load_library: '{}' needs version {}.{} of the interface, but this program has version {}.{}", path,
                    description->major_version, description->minor_version, TENSPAN_INTERFACE_MAJOR,
                    TENSPAN_INTERFACE_MINOR);
  }
  if (description->load == nullptr) fail<FileError>("load_library: '{}' has no load function", path);
  return description->load;
}

}  // namespace

std::vector<std::string> load_library(Catalogue& catalogue, const std::filesystem::path& path) {
  const auto library = std::make_shared<LoadedLibrary>(path);
  const std::string shown = path_text(path);
  const ForeignFunction entry{library, find_entry(library, shown), nullptr, "load_library: '" + shown + "'"};
  const LibraryContents contents = ForeignCall(entry).load();
  std::vector<std::string> names;
  names.reserve(contents.operators.size());
  for (const OperatorDefinition& definition : contents.operators) names.emplace_back(name_in(definition.signature));
  try {
    catalogue.change([&](Records& records) {
      for (const OperatorDefinition& definition : contents.operators) records.add(definition);
      for (const auto& [name, kernel] : contents.kernels) records.add_kernels(name, {kernel});
    });
  } catch (const Error& error) {
    throw_status(current_status([](const char* /*message*/) {}), (entry.name + ": " + error.what()).c_str());
  }
  return names;
}

}  // namespace tenspan::detail
