#pragma once

// The header of a .npy file: a magic string, a version, a length, and then a Python dictionary as text.

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tenspan/io/arrays/stored_array.hpp"

namespace tenspan::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// NumPy's own limit is 10,000, and a header for a type that we read needs a few hundred.
inline constexpr std::size_t longest_npy_header = std::size_t{1} << 16;

inline constexpr char native_byte_order = std::endian::native == std::endian::little ? '<' : '>';

/// NumPy's code for a type, without its byte order; nothing for bfloat16, which NumPy lacks.
constexpr std::string_view npy_type_code(DType dtype) {
  constexpr std::string_view codes[] = {"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4",
                                        "u8", "f2", "",   "f4", "f8", "c8", "c16"};
  return codes[static_cast<std::size_t>(dtype)];
}

[[noreturn]] inline void refuse_structured(std::string_view context) {
  fail<TypeError>("{}: the array is structured; save each field as an array of its own", context);
}

/// Reads the dictionary. Errors begin with `context`.
class NpyHeaderParser {
 public:
  NpyHeaderParser(std::string_view text, std::string_view context) : rest_(text), context_(context) {}

  StoredArray parse() {
    expect("{");
    while (!accept("}")) {
      parse_entry();
      if (!accept(",") && !rest_.starts_with('}')) refuse("a comma or a closing brace");
    }
    skip_spaces();
    if (!rest_.empty()) refuse("the end of the header");
    if (!dtype_ || !fortran_order_ || !shape_) {
      fail<FileError>("{}: the header lacks descr, fortran_order or shape", context_);
    }
    return {*dtype_, *shape_, swaps_bytes_, *fortran_order_};
  }

 private:
  void parse_entry() {
    const std::string_view key = parse_string();
    expect(":");
    if (key == "descr") {
      parse_type();
    } else if (key == "fortran_order") {
      fortran_order_ = accept("True");
      if (!*fortran_order_) expect("False");
    } else if (key == "shape") {
      shape_ = parse_shape();
    } else {
      fail<FileError>("{}: the header has the unknown key '{}'", context_, excerpt(key));
    }
  }

  void parse_type() {
    if (accept("[")) refuse_structured(context_);
    const std::string_view given = parse_string();
    const bool has_order = given.find_first_of("<>|=") == 0;
    const std::string_view code = given.substr(has_order ? 1 : 0);
    swaps_bytes_ = given.find_first_of("<>") == 0 && given[0] != native_byte_order;
    if (code.starts_with('O')) fail<TypeError>("{}: the array holds pickled Python objects", context_);
    dtype_ = dtype_where([code](DType dtype) { return !code.empty() && npy_type_code(dtype) == code; });
    if (!dtype_) fail<TypeError>("{}: the element type '{}' is not supported", context_, excerpt(given));
  }

  Shape parse_shape() {
    expect("(");
    Shape shape;
    while (!accept(")")) {
      std::int64_t extent = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (error != std::errc() || extent < 0) refuse("an extent");
      if (shape.size() == max_rank) fail<FileError>("{}: the array has more than {} axes", context_, max_rank);
      shape.push_back(extent);
      rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
      accept("L");  // Python 2 marked its long integers.
      if (!accept(",") && !rest_.starts_with(')')) refuse("a comma or a closing parenthesis");
    }
    return shape;
  }

  std::string_view parse_string() {
    skip_spaces();
    const std::size_t end = rest_.find_first_of("'\"") == 0 ? rest_.find(rest_[0], 1) : std::string_view::npos;
    if (end == std::string_view::npos) refuse("a quoted string");
    const std::string_view text = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return text;
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) refuse(token);
  }

  [[noreturn]] void refuse(std::string_view wanted) const {
    fail<FileError>("{}: the header is malformed: expected {} at \"{}\"", context_, wanted, excerpt(rest_));
  }

  std::string_view rest_;
  std::string_view context_;
  std::optional<DType> dtype_;
  bool swaps_bytes_ = false;
  std::optional<bool> fortran_order_;
  std::optional<Shape> shape_;
};

/// NumPy writes so long a header only for an array of many fields, which is of the wrong type and not malformed.
[[noreturn]] inline void refuse_long_header(ByteSource& source, std::size_t length) {
  constexpr std::string_view structured_start = "{'descr': [";
  if (length <= source.remaining() && source.read_text(structured_start.size(), "header") == structured_start) {
    refuse_structured(source.context());
  }
  source.refuse("a header of {} bytes is longer than the limit of {}", length, longest_npy_header);
}

/// Reads all that comes before the data, and gives the dictionary. A member of an archive that is something else is
/// only of the wrong type.
inline std::string read_npy_dictionary(ByteSource& source, bool is_member) {
  std::string magic(std::min<std::uint64_t>(npy_magic.size(), source.remaining()), '\0');
  source.read(magic.data(), magic.size(), "header");
  if (magic != npy_magic && is_member) fail<TypeError>("{}: it is not a .npy array", source.context());
  if (magic.empty()) source.refuse("the file is empty");
  if (!npy_magic.starts_with(magic)) {
    source.refuse(magic.starts_with("PK") ? "it is a ZIP archive, not a .npy file; use load_npz"
                                          : "it is not a .npy file");
  }
  const auto major = source.read_number<std::uint8_t>("header");
  const auto minor = source.read_number<std::uint8_t>("header");
  if (major < 1 || major > 3 || minor != 0) source.refuse("format version {}.{} is not 1.0, 2.0 or 3.0", major, minor);
  const std::size_t length =
      major == 1 ? source.read_number<std::uint16_t>("header") : source.read_number<std::uint32_t>("header");
  if (length > longest_npy_header) refuse_long_header(source, length);
  return source.read_text(length, "header");
}

inline StoredArray read_npy_header(ByteSource& source, bool is_member = false) {
  return NpyHeaderParser(read_npy_dictionary(source, is_member), source.context()).parse();
}

/// All of a version 1 file that comes before its row-major data, padded as NumPy pads it.
inline std::string format_npy_header(std::string_view type, const Shape& shape) {
  std::string text = "{";
  text.append(fill_in("'descr': '{}', 'fortran_order': False, 'shape': {}, }", type, shape));
  // NumPy leaves room for the first extent to grow to 21 digits, and starts the data on a multiple of 64.
  if (!shape.empty()) text.append(21 - describe(shape[0]).size(), ' ');
  constexpr std::size_t prefix = npy_magic.size() + 4;
  text.append(64 - (prefix + text.size() + 1) % 64, ' ').push_back('\n');
  const char version_and_length[] = {1, 0, static_cast<char>(text.size() % 256), static_cast<char>(text.size() / 256)};
  return std::string(npy_magic).append(version_and_length, sizeof(version_and_length)).append(text);
}

inline std::string format_npy_header(DType dtype, const Shape& shape) {
  const char order = size_of(dtype) == 1 ? '|' : native_byte_order;
  return format_npy_header(std::string(1, order).append(npy_type_code(dtype)), shape);
}

}  // namespace tenspan::detail
