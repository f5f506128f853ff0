#pragma once

#include "tenspan/core/hide_macros.inl"

#include <concepts>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

#include "tenspan/io/arrays/write_elements.hpp"
#include "tenspan/io/files/replacement_file.hpp"
#include "tenspan/io/npy/header.hpp"

namespace tenspan {
namespace detail {

inline AnyTensor load_npy_file(const std::filesystem::path& path, std::optional<DType> wanted) {
  const InputFile file("load_npy", path);
  FileSection source(file, file.context());
  return read_array(source, read_npy_header(source), wanted);
}

inline AnyTensor map_npy_file(const std::filesystem::path& path, std::optional<DType> wanted) {
  const InputFile file("map_npy", path);
  FileSection source(file, file.context());
  return map_array(source, read_npy_header(source), wanted);
}

inline void check_npy_has(const std::string& context, DType dtype) {
  if (npy_type_code(dtype).empty())
    fail<TypeError>("{}: the format has no {}; convert with astype<float>", context, dtype);
}

inline namespace TENSPAN_BUILD {

template <class Elements>
void save_npy_file(const std::filesystem::path& path, DType dtype, const Layout& layout, const Elements& elements) {
  const std::string context = detail::file_context("save_npy", path);
  check_npy_has(context, dtype);
  checked_bytes(context.c_str(), layout, size_of(dtype));
  ReplacementFile file("save_npy", path);
  file.write(format_npy_header(dtype, layout.shape()));
  write_elements([&](const void* bytes, std::size_t count) { file.write(bytes, count); }, elements);
  file.commit();
}

}  // namespace TENSPAN_BUILD
}  // namespace detail

namespace io::inline TENSPAN_BUILD {

/// Reads a .npy file whose elements are of type `T`; one in Fortran order gives a column-major view. Throws TypeError
/// for any other element type, and FileError if the file is unreadable or malformed.
template <Element T>
Tensor<T> load_npy(const std::filesystem::path& path) {
  return detail::load_npy_file(path, dtype_of<T>).template as<T>();
}

/// Reads a .npy file of any element type that the library has.
inline AnyTensor load_npy(const std::filesystem::path& path) { return detail::load_npy_file(path, {}); }

/// A read-only tensor over a .npy file, which is read only as its elements are. It keeps the mapping alive. Throws as
/// `load_npy` does, and FileError if the data is in the other byte order or not aligned.
template <Element T>
Tensor<const T> map_npy(const std::filesystem::path& path) {
  return detail::map_npy_file(path, dtype_of<T>).template as<const T>();
}

/// Maps a .npy file of any element type that the library has.
inline AnyTensor map_npy(const std::filesystem::path& path) { return detail::map_npy_file(path, {}); }

/// Writes any view's elements as a row-major .npy file, which replaces `path` only once it is complete. Throws
/// TypeError for bfloat16, which the format lacks, and FileError if writing fails.
template <DenseOperand A>
void save_npy(const std::filesystem::path& path, const A& a) {
  detail::save_npy_file(path, a.dtype(), a.layout(), detail::const_span(a));
}

/// Writes a dense host tensor whose element type is known at run time.
template <std::same_as<AnyTensor> Any>
void save_npy(const std::filesystem::path& path, const Any& tensor) {
  const detail::ErasedTensor erased = detail::savable(detail::file_context("save_npy", path), tensor);
  detail::save_npy_file(path, erased.dtype, erased.layout, erased);
}

}  // namespace io::inline TENSPAN_BUILD
}  // namespace tenspan

#include "tenspan/core/restore_macros.inl"
