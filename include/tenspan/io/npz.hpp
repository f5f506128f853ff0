#pragma once

#include "tenspan/core/hide_macros.inl"

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tenspan/io/arrays/archive.hpp"
#include "tenspan/io/npy.hpp"
#include "tenspan/io/zip/writer.hpp"

namespace tenspan::detail {
class SparseNpzFile;
}  // namespace tenspan::detail

namespace tenspan::io {

/// How `save_npz` packs its members.
enum class Compression : std::uint8_t {
  /// As they are, and aligned, so that they can be mapped: NumPy's `savez`.
  stored,
  /// NumPy's `savez_compressed`.
  deflated,
};

/// The bounds on what a .npz file may ask for.
struct NpzLimits {
  /// The most that one deflated member may grow to.
  std::int64_t inflated_bytes = std::int64_t{16} << 30;
};

/// An open .npz file: a ZIP archive of .npy files.
class NpzFile final : public Archive {
 public:
  /// Reads only the list of members. Throws FileError if that is unreadable or malformed.
  explicit NpzFile(const std::filesystem::path& path, const NpzLimits& limits = {}) : NpzFile("npz", path, limits) {}

 private:
  friend class detail::SparseNpzFile;

  NpzFile(const char* op, const std::filesystem::path& path, const NpzLimits& limits)
      : Archive(op, path), entries_(detail::zip::DirectoryReader(file()).read()), limits_(limits) {
    name_members();
  }

  /// The letters of a member that is one short ASCII string, of either of NumPy's kinds.
  [[nodiscard]] std::string read_word(std::string_view name) const {
    constexpr std::uint64_t longest = 64;
    detail::zip::MemberReader source(file(), entries_[find(name)], context_of(name));
    detail::read_npy_dictionary(source, true);
    if (source.remaining() > longest) source.refuse("it is not one short string");
    std::string word = source.read_text(source.remaining(), "data");
    source.finish();
    std::erase(word, '\0');
    return word;
  }

  /// An array goes by its file's name without ".npy", unless a file of another kind has that name.
  void name_members() {
    constexpr std::string_view suffix = ".npy";
    std::set<std::string_view> others;
    for (const detail::zip::Entry& entry : entries_) {
      if (!entry.name.ends_with(suffix)) others.insert(entry.name);
    }
    for (std::size_t index = 0; index < entries_.size(); ++index) {
      const std::string& name = entries_[index].name;
      if (name.ends_with('/')) continue;
      const std::string stem = name.substr(0, name.size() - (name.ends_with(suffix) ? suffix.size() : 0));
      add_member(others.contains(stem) ? name : stem, index);
    }
  }

  /// Damage to a header can look like a type that the library lacks, and must not be skipped as one.
  static detail::StoredArray read_intact_header(detail::zip::MemberReader& source) {
    try {
      return detail::read_npy_header(source, true);
    } catch (const TypeError&) {
      source.finish();
      throw;
    }
  }

  [[nodiscard]] detail::StoredArray describe(std::size_t index, const std::string& context) const override {
    detail::zip::MemberReader source(file(), entries_[index], context);
    const detail::StoredArray array = detail::read_npy_header(source, true);
    detail::checked_layout(source, array);
    return array;
  }

  [[nodiscard]] AnyTensor read(std::size_t index, const std::string& context,
                               std::optional<DType> wanted) const override {
    const detail::zip::Entry& entry = entries_[index];
    detail::zip::MemberReader source(file(), entry, context);
    if (entry.method == detail::zip::deflated && std::cmp_greater(entry.size, limits_.inflated_bytes)) {
      source.refuse("it inflates to {} bytes, past the limit of {}; see NpzLimits", entry.size, limits_.inflated_bytes);
    }
    AnyTensor tensor = detail::read_array(source, read_intact_header(source), wanted);
    source.finish();
    return tensor;
  }

  [[nodiscard]] AnyTensor view(std::size_t index, const std::string& context,
                               std::optional<DType> wanted) const override {
    const detail::zip::Entry& entry = entries_[index];
    detail::FileSection source(file(), context, detail::zip::find_member(file(), entry, context), entry.packed_size);
    if (entry.method == detail::zip::stored)
      return detail::map_array(source, detail::read_npy_header(source, true), wanted);
    // A member of a type that the library lacks is skipped as such, however it is packed.
    static_cast<void>(describe(index, context));
    source.refuse("it is compressed, so it cannot be mapped; load it");
  }

  std::vector<detail::zip::Entry> entries_;
  NpzLimits limits_;
};

/// Reads every member of a .npz file. Those of types that the library lacks are listed in the result's `skipped`.
inline NamedTensors load_npz(const std::filesystem::path& path, const NpzLimits& limits = {}) {
  return NpzFile(path, limits).load_all();
}

/// Maps every member of a .npz file, read-only. Throws FileError if one is compressed or not aligned.
inline NamedTensors map_npz(const std::filesystem::path& path) { return NpzFile(path).map_all(); }

}  // namespace tenspan::io

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Arrays on their way to a .npz file, which replaces its target at `commit`.
class NpzWriter {
 public:
  NpzWriter(const char* op, const std::filesystem::path& path, io::Compression compression)
      : file_(op, path), method_(compression == io::Compression::stored ? zip::stored : zip::deflated) {}

  /// `elements` is whatever `write_elements` takes.
  template <class Elements>
  void add(const std::string& name, DType dtype, const Shape& shape, const Elements& elements) {
    add_member(name, format_npy_header(dtype, shape), [&](const auto& sink) { write_elements(sink, elements); });
  }

  /// Adds an array whose elements are at hand as bytes. `type` is a `DType`, or NumPy's code for another.
  template <class Type>
  void add_bytes(const std::string& name, Type type, const Shape& shape, const void* data, std::size_t bytes) {
    add_member(name, format_npy_header(type, shape), [&](const auto& sink) { sink(data, bytes); });
  }

  void commit() {
    writer_.finish();
    file_.commit();
  }

 private:
  void add_member(const std::string& name, const std::string& header, const auto& write_data) {
    writer_.add(name + ".npy", method_, [&](const auto& sink) {
      sink(header.data(), header.size());
      write_data(sink);
    });
  }

  ReplacementFile file_;
  zip::Writer writer_{file_};
  std::uint16_t method_;
};

/// Throws unless a .npz file can hold every name and tensor.
inline void check_npz_members(const std::string& context, const NamedTensors& tensors) {
  check_nothing_skipped(context, tensors);
  for (const auto& [name, tensor] : tensors) {
    const std::string member = member_context(context, name);
    if (!is_utf8(name) || name.find('\0') != std::string::npos || name.size() > 0xffff - 4) {
      fail<ValueError>("{}: a name must be UTF-8, with no null, and shorter than 65,532 bytes", member);
    }
    check_npy_has(member, savable(member, tensor).dtype);
  }
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD

namespace tenspan::io::inline TENSPAN_BUILD {

/// Writes dense host tensors, of any strides, as a .npz file, which replaces `path` only once it is complete. Throws
/// TypeError for bfloat16, ValueError for a name that the format cannot hold, and FileError if writing fails.
template <std::same_as<NamedTensors> Tensors = NamedTensors>
void save_npz(const std::filesystem::path& path, const Tensors& tensors,
              Compression compression = Compression::stored) {
  detail::check_npz_members(detail::file_context("save_npz", path), tensors);
  detail::NpzWriter file("save_npz", path, compression);
  for (const auto& [name, tensor] : tensors) {
    const detail::ErasedTensor erased = detail::ErasedTensor::of<Host>("save_npz", tensor);
    file.add(name, erased.dtype, erased.layout.shape(), erased);
  }
  file.commit();
}

}  // namespace tenspan::io::inline TENSPAN_BUILD

#include "tenspan/core/restore_macros.inl"
