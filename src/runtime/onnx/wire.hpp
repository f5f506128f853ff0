#pragma once

// The protocol buffers wire format. Nothing here trusts a length before it has been checked against the message.

#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tenspan/io/files/byte_source.hpp"

namespace tenspan::detail::runner {

/// Walks over the fields of one message.
class Fields {
 public:
  explicit Fields(std::string_view message) : rest_(message) {}

  /// Moves to the next field, if there is one.
  bool next() {
    if (rest_.empty()) return false;
    const std::uint64_t key = take_varint(rest_);
    number_ = key >> 3;
    kind_ = static_cast<Kind>(key & 7);
    if (number_ == 0 || (kind_ > Kind::counted && kind_ != Kind::four_bytes)) refuse("a field has an impossible key");
    if (kind_ == Kind::varint) {
      varint_ = take_varint(rest_);
      return true;
    }
    const std::uint64_t length = kind_ == Kind::counted ? take_varint(rest_) : kind_ == Kind::four_bytes ? 4 : 8;
    if (length > rest_.size()) refuse("a field is cut short");
    bytes_ = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return true;
  }

  [[nodiscard]] std::uint64_t number() const { return number_; }
  [[nodiscard]] std::int64_t integer() const { return static_cast<std::int64_t>(as(Kind::varint).varint_); }
  [[nodiscard]] float real() const { return real_at<float>(as(Kind::four_bytes).bytes_, 0); }
  /// Text, bytes or an inner message.
  [[nodiscard]] std::string_view bytes() const { return as(Kind::counted).bytes_; }

  /// A repeated field may hold one number, or many.
  void append_integers(std::vector<std::int64_t>& list) const {
    if (kind_ == Kind::varint) return list.push_back(integer());
    for (std::string_view left = bytes(); !left.empty();) list.push_back(static_cast<std::int64_t>(take_varint(left)));
  }

  template <class Real>
  void append_reals(std::vector<double>& list) const {
    const std::string_view all = kind_ == (sizeof(Real) == 4 ? Kind::four_bytes : Kind::eight_bytes) ? bytes_ : bytes();
    if (all.size() % sizeof(Real) != 0) refuse("a list of numbers is cut short");
    for (std::size_t offset = 0; offset < all.size(); offset += sizeof(Real))
      list.push_back(real_at<Real>(all, offset));
  }

 private:
  enum class Kind : std::uint8_t { varint, eight_bytes, counted, four_bytes = 5 };

  [[noreturn]] static void refuse(const char* cause) {
    fail<FileError>("it is no ONNX model, or is damaged: {}", cause);
  }

  static std::uint64_t take_varint(std::string_view& bytes) {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(bytes[0]);
      bytes.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    refuse("a number has no end");
  }

  template <class Real>
  static Real real_at(std::string_view bytes, std::size_t offset) {
    using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
    return std::bit_cast<Real>(little_endian<Bits>(bytes, offset));
  }

  [[nodiscard]] const Fields& as(Kind kind) const {
    if (kind_ != kind) refuse("a field has the wrong encoding");
    return *this;
  }

  std::string_view rest_;
  std::uint64_t number_ = 0;
  Kind kind_ = Kind::varint;
  std::uint64_t varint_ = 0;
  std::string_view bytes_;
};

}  // namespace tenspan::detail::runner
