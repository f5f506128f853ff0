#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tenspan/core/named_tensors.hpp"
#include "tenspan/io/arrays/stored_array.hpp"

namespace tenspan::io {

/// What a file says of one of its tensors.
struct TensorInfo {
  /// The extent of each axis.
  Shape shape;
  /// The element type.
  DType dtype;
};

/// An open file of named tensors, each of which can be read without the others, on any thread. A function that takes a
/// name throws IndexError if there is no such member, TypeError if the library lacks its type, and FileError if it is
/// unreadable or malformed.
class Archive {
 public:
  virtual ~Archive() = default;

  /// The names of all members, sorted, those of types that the library lacks included.
  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    all.reserve(members_.size());
    for (const auto& member : members_) all.push_back(member.first);
    return all;
  }

  /// Whether there is a member of that name.
  [[nodiscard]] bool contains(std::string_view name) const { return members_.contains(name); }

  /// A member's type and shape, without its elements.
  [[nodiscard]] TensorInfo info(std::string_view name) const {
    const detail::StoredArray array = describe(find(name), context_of(name));
    return {array.shape, array.dtype};
  }

  /// Reads a member into new memory.
  [[nodiscard]] AnyTensor load(std::string_view name) const { return read(find(name), context_of(name), {}); }

  /// Reads a member whose elements are of type `T`. Throws TypeError for any other.
  template <Element T>
  [[nodiscard]] Tensor<T> load(std::string_view name) const {
    return read(find(name), context_of(name), dtype_of<T>).template as<T>();
  }

  /// A read-only tensor over a member where it lies. It keeps the mapping alive, also after this is closed. Throws
  /// FileError if the member is compressed, in the other byte order, or not aligned.
  [[nodiscard]] AnyTensor map(std::string_view name) const { return view(find(name), context_of(name), {}); }

  /// Maps a member whose elements are of type `T`. Throws TypeError for any other.
  template <Element T>
  [[nodiscard]] Tensor<const T> map(std::string_view name) const {
    return view(find(name), context_of(name), dtype_of<T>).template as<const T>();
  }

  /// Reads every member. Those of types that the library lacks are listed in the result's `skipped`.
  [[nodiscard]] NamedTensors load_all() const { return collect(&Archive::read); }

  /// Maps every member, likewise.
  [[nodiscard]] NamedTensors map_all() const { return collect(&Archive::view); }

 protected:
  Archive(const char* op, const std::filesystem::path& path) : file_(std::make_shared<detail::InputFile>(op, path)) {}
  Archive(const Archive&) = default;
  Archive& operator=(const Archive&) = default;

  [[nodiscard]] const detail::InputFile& file() const { return *file_; }

  /// Of members with one name, the last counts.
  void add_member(std::string name, std::size_t index) { members_.insert_or_assign(std::move(name), index); }

  [[nodiscard]] std::string context_of(std::string_view name) const {
    return detail::member_context(file_->context(), name);
  }

  [[nodiscard]] std::size_t find(std::string_view name) const {
    const auto found = members_.find(name);
    if (found == members_.end()) {
      detail::fail<IndexError>("{}: no member is named {}", file_->context(), detail::quoted_name(name));
    }
    return found->second;
  }

 private:
  using Wanted = std::optional<DType>;

  [[nodiscard]] virtual detail::StoredArray describe(std::size_t index, const std::string& context) const = 0;
  [[nodiscard]] virtual AnyTensor read(std::size_t index, const std::string& context, Wanted wanted) const = 0;
  [[nodiscard]] virtual AnyTensor view(std::size_t index, const std::string& context, Wanted wanted) const = 0;

  [[nodiscard]] NamedTensors collect(decltype(&Archive::read) get) const {
    NamedTensors tensors;
    for (const auto& [name, index] : members_) {
      try {
        tensors.emplace(name, (this->*get)(index, context_of(name), {}));
      } catch (const TypeError& error) {
        tensors.skipped.emplace(name, error.what());
      }
    }
    return tensors;
  }

  std::shared_ptr<const detail::InputFile> file_;
  std::map<std::string, std::size_t, std::less<>> members_;
};

}  // namespace tenspan::io

namespace tenspan::detail {

/// Refuses to save tensors from which members were left out, since that could replace the only copy of those.
inline void check_nothing_skipped(const std::string& context, const NamedTensors& tensors) {
  for (const auto& entry : tensors.skipped) {
    if (tensors.contains(entry.first)) continue;
    fail<TypeError>("{}: the member {} was skipped in loading and would be lost; call skipped.clear() to drop it",
                    context, quoted_name(entry.first));
  }
}

}  // namespace tenspan::detail
