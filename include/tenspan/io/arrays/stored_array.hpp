#pragma once

// An array's elements in a file, whatever the format round them: read into memory, or mapped where they lie.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "tenspan/core/erased_tensor.hpp"
#include "tenspan/io/files/byte_source.hpp"

namespace tenspan::detail {

/// What a header says of the elements that follow it.
struct StoredArray {
  DType dtype = DType::boolean;
  Shape shape;
  bool swaps_bytes = false;
  bool fortran_order = false;
};

/// The size of an array's elements. Throws FileError if it overflows.
inline std::size_t stored_bytes(const ByteSource& source, const StoredArray& array) {
  try {
    return checked_bytes("the header", Layout("the header", array.shape), size_of(array.dtype));
  } catch (const ShapeError& error) {
    source.refuse("{}", error.what());
  }
}

/// The layout of an array's elements. Throws FileError if their size overflows or is more than the source has left, and
/// TypeError if they are not of a wanted type.
inline Layout checked_layout(const ByteSource& source, const StoredArray& array, std::optional<DType> wanted = {}) {
  if (wanted && *wanted != array.dtype) {
    fail<TypeError>("{}: the elements are {}, not {}; load them as they are and use astype", source.context(),
                    array.dtype, *wanted);
  }
  source.require(stored_bytes(source, array), "data");
  const Layout row_major("the header", array.shape);
  return array.fortran_order ? Layout("the header", row_major.reversed().shape()).reversed() : row_major;
}

template <class Word>
void reverse_bytes_of_each(Word* words, std::size_t count) {
  for (std::size_t index = 0; index < count; ++index) {
    words[index] = static_cast<Word>(reversed_bytes(words[index]) >> (64 - 8 * sizeof(Word)));
  }
}

/// Makes a file's bytes into elements of this machine.
inline void normalise(void* data, std::size_t bytes, const StoredArray& array) {
  const std::size_t word = array.swaps_bytes ? alignment_of(array.dtype) : 1;
  if (word == 2) reverse_bytes_of_each(static_cast<std::uint16_t*>(data), bytes / 2);
  if (word == 4) reverse_bytes_of_each(static_cast<std::uint32_t*>(data), bytes / 4);
  if (word == 8) reverse_bytes_of_each(static_cast<std::uint64_t*>(data), bytes / 8);
  if (array.dtype != DType::boolean) return;
  // NumPy takes any byte but 0 for true, while in C++ only 0 and 1 are bools.
  auto* flags = static_cast<std::uint8_t*>(data);
  std::transform(flags, flags + bytes, flags, [](std::uint8_t flag) { return std::min<std::uint8_t>(flag, 1); });
}

/// Reads the elements straight into their own new memory.
inline AnyTensor read_array(ByteSource& source, const StoredArray& array, std::optional<DType> wanted) {
  const Layout layout = checked_layout(source, array, wanted);
  const std::size_t bytes = static_cast<std::size_t>(layout.size()) * size_of(array.dtype);
  const Memory memory = allocate_in<Host>(source.context().c_str(), bytes, alignment_of(array.dtype), default_device);
  source.read(memory.data(), bytes, "data");
  normalise(memory.data(), bytes, array);
  return ErasedTensor{memory, memory.data(), layout, array.dtype}.to_any<Host>();
}

/// A read-only tensor over the elements where they lie in the file.
inline AnyTensor map_array(const FileSection& source, const StoredArray& array, std::optional<DType> wanted) {
  const Layout layout = checked_layout(source, array, wanted);
  ErasedTensor mapped{.memory{}, .layout = layout, .dtype = array.dtype, .read_only = true};
  if (layout.size() == 0) return mapped.to_any<Host>();
  if (array.swaps_bytes && size_of(array.dtype) > 1)
    source.refuse("its byte order is not this machine's, so it cannot be mapped; load it");
  if (source.offset() % alignment_of(array.dtype) != 0) {
    source.refuse("its data is not aligned to {} bytes, so it cannot be mapped; load it", alignment_of(array.dtype));
  }
  mapped.memory = source.file().mapping();
  mapped.data = static_cast<const std::byte*>(mapped.memory.data()) + source.offset();
  return mapped.to_any<Host>();
}

}  // namespace tenspan::detail
