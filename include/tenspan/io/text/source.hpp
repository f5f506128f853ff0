#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tenspan/io/compression/unpacker.hpp"
#include "tenspan/io/text/encoding.hpp"

namespace tenspan::detail {

/// A text file that is to be read, and how.
struct TextInput {
  const char* op;
  const std::filesystem::path& path;
  Codecs codecs{};
  /// The most that it may unpack to.
  std::int64_t inflated_bytes = std::numeric_limits<std::int64_t>::max();
};

/// A text file's letters, unpacked, as UTF-8, and without a byte-order mark.
class TextSource {
 public:
  explicit TextSource(const TextInput& input)
      : file_(input.op, input.path), make_codec_(codec_for(input)), inflated_bytes_(input.inflated_bytes) {
    rewind();
  }

  [[nodiscard]] const std::string& context() const { return file_.context(); }
  [[nodiscard]] bool is_compressed() const { return make_codec_ != nullptr; }

  /// The length of the contents, or a guess at it if they are compressed.
  [[nodiscard]] std::uint64_t likely_size() const {
    constexpr std::uint64_t usual_growth = 8;
    return file_.size() * (is_compressed() ? usual_growth : 1);
  }

  /// Whether the contents are at least so long. To find out, it may unpack that much of them.
  [[nodiscard]] bool has_bytes(double wanted) const {
    if (static_cast<double>(file_.size()) >= wanted) return true;
    if (!is_compressed()) return false;
    Unpacker contents(file_, make_codec_, inflated_bytes_);
    std::string piece(piece_bytes, '\0');
    while (const std::size_t count = contents.read(piece)) {
      wanted -= static_cast<double>(count);
      if (wanted <= 0) return true;
    }
    return false;
  }

  /// About what part of the file lies before the last `unused` bytes that were read, from 0 to 1.
  [[nodiscard]] double progress(std::uint64_t unused) const {
    if (file_.size() == 0) return 1;
    const std::uint64_t decoded = delivered_ + ready_.size();
    const std::uint64_t waiting = std::min(unused + ready_.size(), decoded);
    const double used = decoded == 0 ? 1 : static_cast<double>(decoded - waiting) / static_cast<double>(decoded);
    return used * (static_cast<double>(contents_->consumed()) / static_cast<double>(file_.size()));
  }

  void rewind() {
    contents_.emplace(file_, make_codec_, inflated_bytes_);
    utf16_.reset();
    ready_ = {};
    delivered_ = 0;
    has_started_ = false;
  }

  /// Fills the target, unless the text ends first, and returns how many bytes it read.
  std::size_t read(std::span<char> target) {
    if (!has_started_) start();
    std::size_t count = take_ready(target);
    if (!utf16_) count += contents_->read(target.subspan(count));
    while (utf16_ && count < target.size() && decode_more()) count += take_ready(target.subspan(count));
    delivered_ += count;
    return count;
  }

 private:
  static constexpr std::size_t piece_bytes = std::size_t{64} << 10;

  /// The first bytes decide, since a download may be unpacked and keep its name.
  [[nodiscard]] MakeCodec codec_for(const TextInput& input) const {
    std::string first(std::min<std::uint64_t>(file_.size(), 4), '\0');
    file_.read(0, first.data(), first.size());
    for (const Packing& packing : packings) {
      if (first.starts_with(packing.magic)) return packing.codec_among(input.codecs, context());
    }
    if (first.empty() && packing_named_by(input.path) != nullptr)
      fail<FileError>("{}: the file is truncated: it is empty, which no compressed file is", context());
    return nullptr;
  }

  void start() {
    constexpr std::size_t tar_mark_offset = 257;
    constexpr std::string_view tar_mark = "ustar";
    has_started_ = true;
    decoded_.resize(tar_mark_offset + tar_mark.size());
    decoded_.resize(contents_->read(decoded_));
    if (decoded_.ends_with(tar_mark) && decoded_.find('\0') < tar_mark_offset)
      fail<FileError>("{}: it is a tar archive; extract the file that you want from it", context());
    if (decoded_.starts_with("\xff\xfe") || decoded_.starts_with("\xfe\xff")) {
      utf16_ = decoded_[0] == '\xff' ? std::endian::little : std::endian::big;
      undecoded_ = decoded_.substr(2);
    } else {
      ready_ = std::string_view(decoded_).substr(decoded_.starts_with("\xef\xbb\xbf") ? 3 : 0);
    }
  }

  std::size_t take_ready(std::span<char> target) {
    const std::size_t count = ready_.copy(target.data(), target.size());
    ready_.remove_prefix(count);
    return count;
  }

  /// False at the end of the text.
  bool decode_more() {
    const std::size_t kept = undecoded_.size();
    undecoded_.resize(kept + piece_bytes);
    undecoded_.resize(kept + contents_->read(std::span(undecoded_).subspan(kept)));
    if (undecoded_.empty()) return false;
    std::string_view rest = undecoded_;
    if (!decode_utf16(rest, *utf16_, decoded_) || rest.size() == undecoded_.size())
      fail<FileError>("{}: it begins as UTF-16, but has a letter that is malformed or cut short", context());
    undecoded_.erase(0, undecoded_.size() - rest.size());
    ready_ = decoded_;
    return true;
  }

  InputFile file_;
  MakeCodec make_codec_;
  std::int64_t inflated_bytes_;
  std::optional<Unpacker> contents_;
  /// The byte order, if the text is UTF-16.
  std::optional<std::endian> utf16_;
  std::string undecoded_;
  std::string decoded_;
  /// The end of `decoded_`, which has not been read yet.
  std::string_view ready_;
  std::uint64_t delivered_ = 0;
  bool has_started_ = false;
};

}  // namespace tenspan::detail
