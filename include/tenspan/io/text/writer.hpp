#pragma once

#include <charconv>
#include <concepts>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "tenspan/core/dtype.hpp"
#include "tenspan/io/compression/codec.hpp"
#include "tenspan/io/files/replacement_file.hpp"

namespace tenspan::detail {

/// Text on its way to a file, which replaces its target at `commit`. It is compressed if the name asks for that.
class TextWriter {
 public:
  TextWriter(const char* op, const std::filesystem::path& path, const Codecs& codecs = {}) : file_(op, path) {
    if (const Packing* packing = packing_named_by(path))
      codec_ = packing->codec_among(codecs, file_.context())(Codec::Direction::pack);
  }

  /// Writes letters, strings, and real numbers in the fewest digits that read back the same.
  template <class... Parts>
  void write(const Parts&... parts) {
    (add(parts), ...);
    if (pending_.size() >= most_pending) flush();
  }

  void commit() {
    flush();
    if (codec_ != nullptr) pack({});
    file_.commit();
  }

 private:
  static constexpr std::size_t most_pending = std::size_t{64} << 10;

  template <class Part>
  void add(const Part& part) {
    if constexpr (std::same_as<Part, char> || std::convertible_to<const Part&, std::string_view>) {
      pending_ += part;
    } else if constexpr (std::same_as<Part, bool>) {
      pending_ += part ? '1' : '0';
    } else {
      char digits[32];
      const char* end = std::to_chars(digits, digits + sizeof(digits), static_cast<compute_t<Part>>(part)).ptr;
      pending_.append(digits, static_cast<std::size_t>(end - digits));
    }
  }

  void flush() {
    if (codec_ == nullptr) {
      file_.write(pending_);
    } else if (!pending_.empty()) {
      pack(pending_);
    }
    pending_.clear();
  }

  /// No text finishes the stream.
  void pack(std::string_view text) {
    packed_.resize(most_pending);
    Codec::Flow flow{text, {}};
    for (bool is_done = false; !is_done;) {
      flow.output = packed_;
      const Codec::Outcome outcome = codec_->step(flow);
      if (outcome != Codec::Outcome::unfinished && outcome != Codec::Outcome::finished)
        file_.refuse("the text could not be compressed");
      file_.write(packed_.data(), packed_.size() - flow.output.size());
      is_done = text.empty() ? outcome == Codec::Outcome::finished : flow.input.empty();
    }
  }

  ReplacementFile file_;
  std::unique_ptr<Codec> codec_;
  std::string packed_;
  std::string pending_;
};

}  // namespace tenspan::detail
