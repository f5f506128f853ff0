#include <algorithm>
#include <cstring>

#include "stored.hpp"
#include "tenspan/io/files/byte_source.hpp"
#include "value.hpp"
#include "wire.hpp"

namespace tenspan::detail::runner {
namespace {

struct TensorFields {
  std::string_view name;
  std::int64_t type = 0;
  std::vector<std::int64_t> extents;
  std::optional<std::string_view> raw;
  /// Also the bits of 16-bit floats.
  std::vector<std::int64_t> integers;
  std::vector<double> reals;
  bool is_external = false;
  std::map<std::string_view, std::string_view> external;
};

void add_entry(std::map<std::string_view, std::string_view>& map, std::string_view message) {
  std::string_view key;
  std::string_view text;
  for (Fields field(message); field.next();) {
    if (field.number() <= 2) (field.number() == 1 ? key : text) = field.bytes();
  }
  map[key] = text;
}

TensorFields tensor_fields(std::string_view message) {
  TensorFields tensor;
  for (Fields field(message); field.next();) {
    // clang-format off
    switch (field.number()) {
      case 1: field.append_integers(tensor.extents); break;
      case 2: tensor.type = field.integer(); break;
      case 3: fail<FileError>("a tensor is stored in segments, which is not supported");
      case 4: field.append_reals<float>(tensor.reals); break;
      case 5: case 7: case 11: field.append_integers(tensor.integers); break;
      case 8: tensor.name = field.bytes(); break;
      case 9: tensor.raw = field.bytes(); break;
      case 10: field.append_reals<double>(tensor.reals); break;
      case 13: add_entry(tensor.external, field.bytes()); break;
      case 14: tensor.is_external = field.integer() != 0; break;
      default: break;
    }
    // clang-format on
  }
  return tensor;
}

/// Throws unless the data has just the size that the shape needs, and only then allocates.
ErasedTensor room_for_data(const TensorFields& tensor, DType dtype, std::uint64_t bytes) {
  const Layout layout("a tensor", tensor.extents);
  const std::size_t needed = checked_bytes("a tensor", layout, size_of(dtype));
  if (bytes != needed) {
    fail<FileError>("the tensor {} has {} bytes of data, but {} of shape {} needs {}", quoted_name(tensor.name), bytes,
                    dtype, layout.shape(), needed);
  }
  return blank_tensor(dtype, layout);
}

char* bytes_of(const ErasedTensor& tensor) { return static_cast<char*>(tensor.memory.data()); }

ErasedTensor from_listed_numbers(const TensorFields& tensor, DType dtype) {
  const bool is_single = dtype == DType::float32 || dtype == DType::complex64;
  const bool is_real = is_single || dtype == DType::float64 || dtype == DType::complex128;
  const std::size_t width = is_real ? (is_single ? 4 : 8) : size_of(dtype);
  const std::size_t count = is_real ? tensor.reals.size() : tensor.integers.size();
  ErasedTensor result = room_for_data(tensor, dtype, count * width);
  for (std::size_t index = 0; index < count; ++index) {
    const float single = is_single ? static_cast<float>(tensor.reals[index]) : 0;
    const void* source = &single;
    if (!is_single) source = is_real ? static_cast<const void*>(&tensor.reals[index]) : &tensor.integers[index];
    std::memcpy(bytes_of(result) + index * width, source, width);
  }
  return result;
}

ErasedTensor from_external_file(const TensorFields& tensor, DType dtype, const ExternalData& external) {
  const Layout layout("a tensor", tensor.extents);
  const std::size_t bytes = checked_bytes("a tensor", layout, size_of(dtype));
  ErasedTensor result = external.read(tensor.name, tensor.external, bytes, dtype);
  result.layout = layout;
  return result;
}

ErasedTensor from_raw_bytes(const TensorFields& tensor, DType dtype) {
  ErasedTensor result = room_for_data(tensor, dtype, tensor.raw->size());
  tensor.raw->copy(bytes_of(result), tensor.raw->size());
  return result;
}

ErasedTensor from_any_source(const TensorFields& tensor, DType dtype, const ExternalData& external) {
  return tensor.is_external ? from_external_file(tensor, dtype, external)
         : tensor.raw       ? from_raw_bytes(tensor, dtype)
                            : from_listed_numbers(tensor, dtype);
}

/// A file has several values in a byte, the first in its lowest bits.
ErasedTensor from_narrow_values(TensorFields tensor, const NarrowType& type, const ExternalData& external) {
  const Layout layout("a tensor", tensor.extents);
  const int in_byte = 8 / type.bits;
  tensor.extents = {layout.size() / in_byte + (layout.size() % in_byte != 0 ? 1 : 0)};
  const ErasedTensor packed = from_any_source(tensor, DType::uint8, external);
  ErasedTensor result = blank_tensor(type.holder(), layout);
  for (std::int64_t index = 0; index < layout.size(); ++index) {
    const int byte = static_cast<const std::uint8_t*>(packed.data)[index / in_byte];
    const int bits = byte >> (index % in_byte * type.bits) & ((1 << type.bits) - 1);
    bytes_of(result)[index] = static_cast<char>(bits > type.most() ? bits - (1 << type.bits) : bits);
  }
  return result;
}

}  // namespace

std::optional<NarrowType> narrow_type_for(std::int64_t number) {
  if (number == 21 || number == 22) return NarrowType{4, number == 22};
  if (number == 25 || number == 26) return NarrowType{2, number == 26};
  return {};
}

std::optional<DType> dtype_for(std::int64_t number) {
  using enum DType;
  constexpr std::optional<DType> types[] = {{},     float32, uint8,     int8,       uint16,  int16,
                                            int32,  int64,   {},        boolean,    float16, float64,
                                            uint32, uint64,  complex64, complex128, bfloat16};
  return number >= 0 && number < std::ssize(types) ? types[number] : std::nullopt;
}

std::string type_name(std::int64_t number) {
  constexpr const char* narrow[] = {"float8e4m3fn", "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz", "uint4",
                                    "int4",         "float4e2m1",     "float8e8m0", "uint2",          "int2"};
  if (number == 8) return "string";
  return number >= 17 && number < 17 + std::ssize(narrow) ? narrow[number - 17] : fill_in("number {}", number);
}

StoredTensor read_tensor(std::string_view message, const ExternalData& external, Problems& problems) {
  static_assert(std::endian::native == std::endian::little, "ONNX stores its elements little-endian");
  const TensorFields tensor = tensor_fields(message);
  const std::optional<NarrowType> narrow = narrow_type_for(tensor.type);
  const std::optional<DType> dtype = narrow ? narrow->holder() : dtype_for(tensor.type);
  if (!dtype) {
    problems.push_back(
        fill_in("the tensor {} has the element type {}", quoted_name(tensor.name), type_name(tensor.type)));
    return {tensor.name, {}};
  }
  ErasedTensor result =
      narrow ? from_narrow_values(tensor, *narrow, external) : from_any_source(tensor, *dtype, external);
  if (dtype == DType::boolean) {
    for (char& byte : std::span(bytes_of(result), result.layout.size())) byte = byte != 0 ? 1 : 0;
  }
  result.read_only = true;
  return {tensor.name, result.to_any<Host>(), narrow ? tensor.type : 0};
}

}  // namespace tenspan::detail::runner
