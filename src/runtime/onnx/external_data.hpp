#pragma once

// The weights that a model keeps in files of their own.

#include <cstddef>
#include <filesystem>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "tenspan/core/erased_tensor.hpp"

namespace tenspan::detail::runner {

/// Where a model's external data may lie, as paths with no links: the folder in which its file was named, and then the
/// one that really holds the file. They differ if the file is a link, as in a Hugging Face cache.
using Folders = std::vector<std::filesystem::path>;

class ExternalData {
 public:
  /// The location, offset and length of a tensor's data.
  using Entries = std::map<std::string_view, std::string_view>;

  /// With no folders, there can be none.
  explicit ExternalData(Folders folders) : folders_(std::move(folders)) {}

  /// A tensor's data as a read-only line of elements, mapped if it is large and aligned. Throws FileError unless it has
  /// just that many bytes.
  [[nodiscard]] ErasedTensor read(std::string_view name, const Entries& entries, std::size_t bytes, DType dtype) const;

  /// If the tensor is mapped, gives its pages back to the system, which reads them again if they are needed.
  void release_pages(const AnyTensor& tensor) const;

 private:
  [[nodiscard]] std::filesystem::path path_of(std::string_view name, const Entries& entries) const;

  Folders folders_;
  mutable std::map<std::filesystem::path, Memory> mappings_;
};

}  // namespace tenspan::detail::runner
