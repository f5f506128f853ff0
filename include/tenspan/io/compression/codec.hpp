#pragma once

// What the readers and writers of text know of compression. No library is named here: linked_codecs.hpp has those.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "tenspan/core/error.hpp"
#include "tenspan/io/arrays/names.hpp"
#include "tenspan/io/files/path.hpp"

namespace tenspan::detail {

/// Compresses or decompresses one stream.
class Codec {
 public:
  enum class Direction : std::uint8_t { pack, unpack };
  enum class Outcome : std::uint8_t { unfinished, finished, damaged, out_of_memory };

  /// What is yet to be consumed, and the room that is yet to be filled.
  struct Flow {
    std::string_view input;
    std::span<char> output;
  };

  Codec() = default;
  Codec(const Codec&) = delete;
  virtual ~Codec() = default;

  /// Moves the flow on. Packing finishes over the calls that have no input.
  virtual Outcome step(Flow& flow) = 0;

 protected:
  /// Calls `run()` on a stream of zlib, libbz2 or liblzma, which name their members alike, and returns its status.
  template <class Stream, class Run>
  static auto run_on(Stream& stream, Flow& flow, Run run) {
    constexpr std::size_t most = std::size_t{1} << 30;
    const std::size_t given = std::min(flow.input.size(), most);
    const std::size_t room = std::min(flow.output.size(), most);
    stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(flow.input.data()));
    stream.avail_in = static_cast<decltype(stream.avail_in)>(given);
    stream.next_out = reinterpret_cast<decltype(stream.next_out)>(flow.output.data());
    stream.avail_out = static_cast<decltype(stream.avail_out)>(room);
    const auto status = run();
    flow.input.remove_prefix(given - stream.avail_in);
    flow.output = flow.output.subspan(room - stream.avail_out);
    return status;
  }
};

using MakeCodec = std::unique_ptr<Codec> (*)(Codec::Direction);

template <class Kind>
std::unique_ptr<Codec> make_codec(Codec::Direction direction) {
  return std::make_unique<Kind>(direction);
}

/// The codecs that a source file was built with. Each of the others is null.
struct Codecs {
  MakeCodec gzip = nullptr;
  MakeCodec bzip2 = nullptr;
  MakeCodec xz = nullptr;
};

/// A kind of compressed file.
struct Packing {
  std::string_view magic;
  std::string_view extension;
  const char* name;
  /// Null for a kind that is only recognised.
  decltype(&Codecs::gzip) codec = nullptr;
  const char* library = nullptr;
  const char* flags = nullptr;

  /// Throws FileError unless its codec is among those given.
  [[nodiscard]] MakeCodec codec_among(const Codecs& codecs, const std::string& context) const {
    if (codec == nullptr)
      fail<FileError>("{}: text that is compressed with {} is not supported; use gzip, bzip2 or xz", context, name);
    if (codecs.*codec != nullptr) return codecs.*codec;
    fail<FileError>(
        "{}: text that is compressed with {} needs {}, which this program was built without; install it and link "
        "tenspan::io, or build with {}",
        context, name, library, flags);
  }
};

inline constexpr std::array<Packing, 5> packings{{
    {"\x1f\x8b", ".gz", "gzip", &Codecs::gzip, "zlib", "-DTENSPAN_USE_ZLIB -lz"},
    {"BZh", ".bz2", "bzip2", &Codecs::bzip2, "libbz2", "-DTENSPAN_USE_BZIP2 -lbz2"},
    {"\xfd\x37zX", ".xz", "xz", &Codecs::xz, "liblzma", "-DTENSPAN_USE_LZMA -llzma"},
    {"\x28\xb5\x2f\xfd", ".zst", "Zstandard"},
    {"PK\3\4", ".zip", "ZIP"},
}};

/// The packing that a file's name announces, or null.
inline const Packing* packing_named_by(const std::filesystem::path& path) {
  const std::string extension = path_text(path.extension());
  for (const Packing& packing : packings) {
    if (is_spelled(extension, packing.extension)) return &packing;
  }
  return nullptr;
}

}  // namespace tenspan::detail
