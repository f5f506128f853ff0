// Moves reference arrays into the space under test, under any strides, and back.
#pragma once

#include <string>
#include <vector>

#include "support/random.hpp"
#include "tenspan/core/tensor.hpp"

namespace tenspan_test {

namespace ts = tenspan;

/// The space under test. Only `upload` and `download` touch its bytes.
using Space = ts::Host;
template <class T>
using Tensor = ts::Tensor<T, ts::Dense<Space>>;

using Bytes = std::vector<std::byte>;
void upload(const Bytes& bytes, const ts::Memory& memory);
Bytes download(const void* data, std::size_t count);

/// A tensor whose element type is a run-time value.
struct View {
  View(ts::Memory owner, const void* first, DType element_type, Integers extents, Integers steps);
  template <class T, class S>
  View(const ts::Tensor<T, ts::Dense<S>>& tensor)
      : View(tensor.memory(), tensor.data(), dtype_of<T>, tensor.layout()) {}

  template <class T>
  [[nodiscard]] Tensor<T> as() const {
    return {memory, reinterpret_cast<T*>(data), layout(dtype_of<T>), memory.device()};
  }

  ts::Memory memory;
  std::byte* data;
  DType type;
  Integers shape;
  Integers strides;

 private:
  View(ts::Memory owner, const void* first, DType element_type, const ts::detail::Layout& given);
  [[nodiscard]] ts::detail::Layout layout(DType wanted) const;
};

enum class Arrangement : uint8_t {
  row_major,
  column_major,
  /// Row-major, with a gap after each row.
  padded,
  /// Row-major, with a gap after each element.
  spread,
  /// Any order of axes, with gaps and negative strides, and for an input zero strides.
  any,
};

enum class Overlap : uint8_t { identical, shifted, reversed, transposed };

/// A view of new memory that holds the array. It ends where the memory does, so a sanitizer sees a read past it.
View place_input(Random& random, const Array& array, DType type, Arrangement arrangement = Arrangement::any);
/// A view of new memory, with guard bytes round and between its elements.
View place_output(Random& random, const Integers& shape, DType type, Arrangement arrangement = Arrangement::any);

struct OverlappingViews {
  View input;
  View output;
};
/// An input and an output in one block. Where their shapes differ, the output takes any strides over the same bytes.
OverlappingViews place_overlapping(Random& random, const Array& array, DType input_type, const Integers& output_shape,
                                   DType output_type, Overlap overlap);

/// Stores the array in a view, leaving the rest of its memory alone.
void write(const Array& array, const View& view);
Array read(const View& view);
/// All the bytes of a view's memory.
Bytes snapshot(const View& view);
/// The same, with the view's own elements taken from an earlier snapshot.
Bytes snapshot_around(const View& view, const Bytes& earlier);
std::string to_text(const View& view);

/// A row-major tensor with the given values.
View make_view(const Array& array, DType type);
template <class T>
Tensor<T> make(const Integers& shape, const Values& values) {
  return make_view({shape, values}, dtype_of<T>).template as<T>();
}

}  // namespace tenspan_test
