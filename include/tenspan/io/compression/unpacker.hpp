#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "tenspan/io/compression/codec.hpp"
#include "tenspan/io/files/input_file.hpp"

namespace tenspan::detail {

/// One pass over a file's contents. Compressed streams that follow one another are read as one.
class Unpacker {
 public:
  /// With no codec the bytes are taken as they are, and have no limit.
  Unpacker(const InputFile& file, MakeCodec make, std::int64_t most_bytes)
      : file_(file), make_(make), most_bytes_(most_bytes) {}
  Unpacker(const Unpacker&) = delete;

  /// The bytes of the file that have been used.
  [[nodiscard]] std::uint64_t consumed() const { return offset_ - flow_.input.size(); }

  /// Fills the target, unless the contents end first, and returns how many bytes it read.
  std::size_t read(std::span<char> target) {
    if (make_ == nullptr) return read_as_stored(target);
    flow_.output = target;
    while (!flow_.output.empty() && (codec_ != nullptr || start_stream())) step();
    const std::size_t count = target.size() - flow_.output.size();
    produced_ += count;
    if (std::cmp_greater(produced_, most_bytes_)) {
      fail<FileError>("{}: it unpacks to more than {} bytes; if that is right, raise the limit inflated_bytes",
                      file_.context(), most_bytes_);
    }
    return count;
  }

 private:
  std::size_t read_as_stored(std::span<char> target) {
    const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(target.size(), file_.size() - offset_));
    file_.read(offset_, target.data(), count);
    offset_ += count;
    return count;
  }

  /// False at the end of the file.
  bool has_input() {
    if (!flow_.input.empty()) return true;
    packed_.resize(std::min<std::uint64_t>(file_.size(), std::uint64_t{64} << 10));
    flow_.input = {packed_.data(), read_as_stored(packed_)};
    return !flow_.input.empty();
  }

  /// False if nothing is left but zeros, with which streams may be padded.
  bool start_stream() {
    while (codec_ == nullptr && has_input()) {
      flow_.input.remove_prefix(std::min(flow_.input.find_first_not_of('\0'), flow_.input.size()));
      if (!flow_.input.empty()) codec_ = make_(Codec::Direction::unpack);
    }
    return codec_ != nullptr;
  }

  void step() {
    const bool is_starved = !has_input();
    const std::size_t room = flow_.output.size();
    switch (codec_->step(flow_)) {
      case Codec::Outcome::finished:
        return codec_.reset();
      case Codec::Outcome::damaged:
        fail<FileError>("{}: its compressed data is damaged", file_.context());
      case Codec::Outcome::out_of_memory:
        fail<AllocationError>("{}: no memory to unpack it", file_.context());
      case Codec::Outcome::unfinished:
        break;
    }
    if (is_starved && flow_.output.size() == room)
      fail<FileError>("{}: the file is truncated: its compressed data ends early", file_.context());
  }

  const InputFile& file_;
  MakeCodec make_;
  std::int64_t most_bytes_;
  /// Null between streams.
  std::unique_ptr<Codec> codec_;
  std::string packed_;
  Codec::Flow flow_;
  std::uint64_t offset_ = 0;
  std::uint64_t produced_ = 0;
};

}  // namespace tenspan::detail
