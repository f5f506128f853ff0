#pragma once

// Tensors, attributes and errors on their way through the C interface. A program and a library each use their own copy.

#include <algorithm>
#include <cstdint>
#include <exception>
#include <new>
#include <string_view>
#include <vector>

#include "tenspan/core/function_ref.hpp"
#include "tenspan/core/wrap.hpp"
#include "tenspan/random/generator.hpp"
#include "tenspan/runtime/definition.hpp"
#include "tenspan/runtime/interface.h"
#include "tenspan/runtime/storages.hpp"

namespace tenspan::detail {

static_assert(TENSPAN_MAX_RANK == max_rank && TENSPAN_COMPLEX128 == static_cast<int>(DType::complex128) &&
              TENSPAN_REALS == static_cast<int>(AttributeType::reals) &&
              TENSPAN_ROW_SPARSE == TENSPAN_CSR + static_cast<int>(Format::row_sparse));

/// Whether the program that loads libraries uses this very copy of the headers' singletons.
inline bool is_the_programs_copy = false;

/// The status for the exception that is being handled, whose message goes to `report`.
inline TenspanStatus current_status(FunctionRef<void(const char*)> report) noexcept {
  const auto found = [&](const std::exception& error, TenspanStatus status) { return report(error.what()), status; };
  // clang-format off
  try { throw; }
  catch (const ShapeError& error) { return found(error, TENSPAN_SHAPE_ERROR); }
  catch (const IndexError& error) { return found(error, TENSPAN_INDEX_ERROR); }
  catch (const TypeError& error) { return found(error, TENSPAN_TYPE_ERROR); }
  catch (const ValueError& error) { return found(error, TENSPAN_VALUE_ERROR); }
  catch (const AllocationError& error) { return found(error, TENSPAN_ALLOCATION_ERROR); }
  catch (const std::bad_alloc& error) { return found(error, TENSPAN_ALLOCATION_ERROR); }
  catch (const DeviceError& error) { return found(error, TENSPAN_DEVICE_ERROR); }
  catch (const FileError& error) { return found(error, TENSPAN_FILE_ERROR); }
  catch (const LinalgError& error) { return found(error, TENSPAN_LINALG_ERROR); }
  catch (const CancelledError& error) { return found(error, TENSPAN_CANCELLED); }
  catch (const std::exception& error) { return found(error, TENSPAN_ERROR); }
  catch (...) { return report("an exception of an unknown type"), TENSPAN_ERROR; }
  // clang-format on
}

[[noreturn]] inline void throw_status(TenspanStatus status, const char* message) {
  switch (status) {
      // clang-format off
    case TENSPAN_SHAPE_ERROR: throw ShapeError(message);
    case TENSPAN_INDEX_ERROR: throw IndexError(message);
    case TENSPAN_TYPE_ERROR: throw TypeError(message);
    case TENSPAN_VALUE_ERROR: throw ValueError(message);
    case TENSPAN_ALLOCATION_ERROR: throw AllocationError(message);
    case TENSPAN_DEVICE_ERROR: throw DeviceError(message);
    case TENSPAN_FILE_ERROR: throw FileError(message);
    case TENSPAN_LINALG_ERROR: throw LinalgError(message);
    case TENSPAN_CANCELLED: throw CancelledError(message);
    default: throw Error(message);
      // clang-format on
  }
}

/// It borrows the attribute.
inline TenspanAttribute to_c(const NamedAttribute& named) {
  const Attribute& value = named.value;
  TenspanAttribute result{named.name.c_str(), static_cast<std::int32_t>(value.type()), 0, nullptr, nullptr, nullptr};
  if (value.serves_as(AttributeType::text)) result.text = value.text().c_str();
  if (value.serves_as(AttributeType::integers)) result.integers = value.integers().data();
  if (value.serves_as(AttributeType::reals)) {
    result.reals = value.reals().data();
    result.count = std::ssize(value.reals());
  }
  return result;
}

inline Attribute from_c(const TenspanAttribute& given) {
  const bool is_list = given.type == TENSPAN_INTEGERS || given.type == TENSPAN_REALS;
  const bool is_integer = given.type == TENSPAN_INTEGER || given.type == TENSPAN_INTEGERS;
  const bool has_numbers = is_integer ? given.integers != nullptr : given.reals != nullptr;
  if (given.type == TENSPAN_TEXT && given.text != nullptr) return given.text;
  if (given.type == TENSPAN_INTEGER && has_numbers) return *given.integers;
  if (given.type == TENSPAN_REAL && has_numbers) return *given.reals;
  if (!is_list || given.count < 0 || (given.count > 0 && !has_numbers)) {
    fail<ValueError>("the attribute '{}' has no value of its type", given.name);
  }
  if (is_integer) return std::vector(given.integers, given.integers + given.count);
  return std::vector(given.reals, given.reals + given.count);
}

inline Attributes from_c(const TenspanAttribute* given, std::int64_t count) {
  Attributes attributes;
  for (std::int64_t index = 0; index < count; ++index) {
    if (given[index].name == nullptr) fail<ValueError>("attribute {} has no name", index);
    attributes.set(given[index].name, from_c(given[index]));
  }
  return attributes;
}

inline std::vector<TenspanAttribute> to_c(const Attributes& attributes) {
  std::vector<TenspanAttribute> result;
  for (const NamedAttribute& attribute : attributes) result.push_back(to_c(attribute));
  return result;
}

inline TenspanGenerator to_c(const random::Generator& generator) {
  return {generator.seed(), generator.stream(), generator.position()};
}

inline random::Generator from_c(const TenspanGenerator& generator) {
  return random::Generator(generator.seed, generator.stream, generator.position);
}

inline constexpr std::string_view space_names[] = {"host", "cuda"};

inline std::int32_t space_number(std::string_view space) {
  const auto* const found = std::ranges::find(space_names, space);
  if (found == std::end(space_names)) fail<TypeError>("{} memory cannot pass to or from a library", space);
  return static_cast<std::int32_t>(found - space_names);
}

/// A description with no arrays.
inline TenspanTensor to_c(const TensorSpec& spec) {
  TenspanTensor result{};
  result.dtype = static_cast<std::int32_t>(spec.dtype);
  result.rank = spec.shape.size();
  std::ranges::copy(spec.shape, result.shape);
  if (spec.layout == "dense") return result;
  const std::optional<SparseKind> kind = sparse_kind(spec.layout);
  if (!kind) fail<TypeError>("the layout {} cannot pass to or from a library", spec.layout);
  result.layout = TENSPAN_CSR + static_cast<std::int32_t>(kind->format);
  result.index_dtype = static_cast<std::int32_t>(kind->index);
  return result;
}

inline SparseKind kind_of(const TenspanTensor& tensor) {
  return {static_cast<Format>(tensor.layout - TENSPAN_CSR), static_cast<DType>(tensor.index_dtype)};
}

/// Throws unless the description is sound.
inline TensorSpec spec_from_c(const TenspanTensor& tensor) {
  const auto check = [](const char* field, std::int64_t value, std::int64_t least, std::int64_t most) {
    if (value < least || value > most)
      fail<ValueError>("a tensor's {} is {}, not from {} to {}", field, value, least, most);
  };
  check("dtype", tensor.dtype, TENSPAN_BOOL, TENSPAN_COMPLEX128);
  check("layout", tensor.layout, TENSPAN_DENSE, TENSPAN_ROW_SPARSE);
  check("space", tensor.space, TENSPAN_HOST, TENSPAN_CUDA);
  check("device", tensor.device, 0, tensor.space == TENSPAN_HOST ? 0 : INT32_MAX);
  const bool is_dense = tensor.layout == TENSPAN_DENSE;
  const bool is_matrix = !is_dense && tensor.layout != TENSPAN_ROW_SPARSE;
  check("rank", tensor.rank, is_matrix ? 2 : is_dense ? 0 : 1, is_matrix ? 2 : max_rank);
  TensorSpec spec{Shape(std::span(tensor.shape, tensor.rank)), static_cast<DType>(tensor.dtype)};
  for (const std::int64_t extent : spec.shape) check("extent", extent, 0, INT64_MAX - 1);
  if (is_dense) return spec;
  check("index_dtype", tensor.index_dtype, TENSPAN_INT32, TENSPAN_INT64);
  check("count", tensor.count, 0, INT64_MAX);
  spec.layout = layout_name(kind_of(tensor));
  return spec;
}

/// It borrows the tensor's arrays.
inline TenspanTensor to_c(const AnyTensor& any) {
  TenspanTensor result = to_c(spec_of(any));
  result.space = space_number(any.space_name());
  result.device = any.device();
  result.read_only = any.is_read_only() ? 1 : 0;
  if (result.layout == TENSPAN_DENSE) {
    const ErasedTensor dense = ErasedTensor::of(any);
    std::ranges::copy(dense.layout.strides(), result.strides);
    result.data = const_cast<void*>(dense.data);
    return result;
  }
  static constexpr std::int64_t no_offsets = 0;
  const ErasedSparse& sparse = ErasedSparse::of(any);
  result.count = sparse.values.layout.shape()[0];
  result.data = const_cast<void*>(sparse.values.data);
  result.major = const_cast<void*>(sparse.major.data != nullptr ? sparse.major.data : &no_offsets);
  result.minor = const_cast<void*>(sparse.minor.data);
  return result;
}

inline std::vector<TenspanTensor> to_c(TensorList tensors) {
  std::vector<TenspanTensor> result;
  for (const AnyTensor& tensor : tensors) result.push_back(to_c(tensor));
  return result;
}

/// The contiguous arrays of a sound sparse description.
struct ArrayShapes {
  explicit ArrayShapes(const TenspanTensor& tensor) : major{tensor.count}, minor{tensor.count}, values{tensor.count} {
    if (tensor.layout == TENSPAN_CSR) major = {tensor.shape[0] + 1};
    if (tensor.layout == TENSPAN_CSC) major = {tensor.shape[1] + 1};
    if (tensor.layout != TENSPAN_ROW_SPARSE) return;
    minor = {0};
    values = Shape(std::span(tensor.shape, tensor.rank)).with(0, tensor.count);
  }

  Shape major;
  Shape minor;
  Shape values;
};

/// Gives what keeps an array's bytes alive.
using FindOwner = FunctionRef<Memory(std::span<const std::byte>)>;

/// The tensor, in the given storages. Its description is checked, but not its indices, whose order is left unknown.
inline AnyTensor from_c(const TenspanTensor& tensor, const SpaceStorages& storages, FindOwner find_owner) {
  const TensorSpec spec = spec_from_c(tensor);
  const auto array = [&](const void* data, const Layout& layout, DType dtype) {
    check_addressable("tensor", data, layout, size_of(dtype), alignment_of(dtype));
    Memory owner = layout.size() > 0 ? find_owner(bytes_covered(data, layout, size_of(dtype))) : Memory();
    return ErasedTensor{std::move(owner),     layout.size() > 0 ? data : nullptr, layout, dtype, tensor.device,
                        tensor.read_only != 0};
  };
  if (tensor.layout == TENSPAN_DENSE) {
    const Layout layout("tensor", spec.shape, Strides(std::span(tensor.strides, tensor.rank)));
    return array(tensor.data, layout, spec.dtype).to_any(*storages.dense);
  }
  const SparseKind kind = kind_of(tensor);
  const ArrayShapes shapes(tensor);
  const ErasedSparse sparse{spec.shape, array(tensor.major, Layout("tensor", shapes.major), kind.index),
                            array(tensor.minor, Layout("tensor", shapes.minor), kind.index),
                            array(tensor.data, Layout("tensor", shapes.values), spec.dtype), is_compressed(kind)};
  return sparse.to_any(storages.sparse(kind));
}

}  // namespace tenspan::detail
