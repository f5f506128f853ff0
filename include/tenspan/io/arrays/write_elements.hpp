#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "tenspan/core/erased_tensor.hpp"
#include "tenspan/core/function_ref.hpp"
#include "tenspan/io/files/byte_source.hpp"
#include "tenspan/ops/copy.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

using ByteSink = FunctionRef<void(const void*, std::size_t)>;

/// Writes a view in row-major order, through a bounded buffer if it is not contiguous in host memory.
template <class T, class S>
void write_elements(ByteSink sink, const TensorSpan<const T, S>& span) {
  constexpr std::int64_t most_buffered = (std::int64_t{4} << 20) / sizeof(T);
  const auto bytes = static_cast<std::size_t>(span.size()) * sizeof(T);
  // A copy of bools has only the bytes 0 and 1.
  if (HostAccessible<S> && span.is_contiguous() && !std::same_as<T, bool>) return sink(span.data(), bytes);
  if (span.size() <= most_buffered) return sink(to<Host>(span).data(), bytes);
  const std::int64_t rows = span.shape()[0];
  if (rows == 1) return write_elements(sink, span.slice(0));
  const std::int64_t step = std::max<std::int64_t>(most_buffered / (span.size() / rows), 1);
  for (std::int64_t row = 0; row < rows; row += step) write_elements(sink, span.slice(range(row, row + step)));
}

/// The same for host elements of any type. It is a template so that only a program that calls it compiles them all.
template <std::same_as<ErasedTensor> Erased>
void write_elements(ByteSink sink, const Erased& tensor) {
  visit_dtype(tensor.dtype, [&]<class T>(std::type_identity<T>) {
    write_elements(sink, TensorSpan<const T>(static_cast<const T*>(tensor.data), tensor.layout, 0));
  });
}

/// A tensor that is about to be saved, whose errors begin with `context`. Throws unless it is dense and on the host.
inline ErasedTensor savable(const std::string& context, const AnyTensor& tensor) {
  ErasedTensor erased = ErasedTensor::of<Host>(context.c_str(), tensor);
  checked_bytes(context.c_str(), erased.layout, size_of(erased.dtype));
  return erased;
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
