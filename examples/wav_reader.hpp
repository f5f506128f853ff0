#pragma once

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <span>
#include <string>
#include <tenspan/core/error.hpp>

/// Reads 16-bit samples, and mixes their channels.
class WavReader {
 public:
  explicit WavReader(const std::string& path) : path_(path), file_(path, std::ios::binary) {
    if (!file_) refuse("it cannot be opened");
    const std::string heading = take(12);
    if (!heading.starts_with("RIFF") || !heading.ends_with("WAVE")) refuse("it is no WAV file");
    for (std::string name = take(4); bytes_left_ = number(take(4)), name != "data"; name = take(4)) {
      const std::int64_t next = file_.tellg() + (bytes_left_ + bytes_left_ % 2);
      if (name == "fmt ") read_format();
      file_.seekg(next);
    }
    if (channels_ == 0 || rate_ == 0) refuse("it states no format");
  }

  [[nodiscard]] std::int64_t rate() const { return rate_; }

  /// Fills the rest with silence if the sound ends. False if it had ended already.
  bool read(std::span<float> samples) {
    std::ranges::fill(samples, 0);
    const std::int64_t count = std::min<std::int64_t>(std::ssize(samples) * channels_, bytes_left_ / 2);
    const std::string bytes = take(2 * count);
    bytes_left_ -= 2 * count;
    for (std::int64_t index = 0; index < count; ++index)
      samples[index / channels_] += static_cast<float>(static_cast<std::int16_t>(number(bytes.substr(2 * index, 2)))) /
                                    static_cast<float>(32768 * channels_);
    return count > 0;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const { throw tenspan::FileError(path_ + ": " + cause); }

  static std::int64_t number(const std::string& bytes) {
    std::int64_t value = 0;
    for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte)
      value = value << 8 | static_cast<unsigned char>(*byte);
    return value;
  }

  std::string take(std::int64_t count) {
    std::string bytes(count, '\0');
    if (!file_.read(bytes.data(), count)) refuse("it is cut short");
    return bytes;
  }

  void read_format() {
    const std::string format = take(16);
    channels_ = number(format.substr(2, 2));
    rate_ = number(format.substr(4, 4));
    if (number(format.substr(0, 2)) != 1 || number(format.substr(14, 2)) != 16)
      refuse("its samples are not 16-bit PCM");
  }

  std::string path_;
  std::ifstream file_;
  std::int64_t channels_ = 0;
  std::int64_t rate_ = 0;
  std::int64_t bytes_left_ = 0;
};
