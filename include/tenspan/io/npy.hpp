#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>

#include "tenspan/core/any_tensor.hpp"
#include "tenspan/io/file.hpp"
#include "tenspan/io/npy_header.hpp"
#include "tenspan/ops/copy.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_ISA {

inline NpyHeader read_npy_header(InputFile& file) {
  std::string magic(npy_magic.size(), '\0');
  file.read(magic.data(), magic.size(), "header");
  if (magic != npy_magic) {
    file.refuse(magic.starts_with("PK") ? "it is a ZIP archive, not a .npy file" : "it is not a .npy file");
  }
  std::uint8_t version[2];
  file.read(version, sizeof(version), "header");
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    fail<FileError>("{}: format version {}.{} is not 1.0, 2.0 or 3.0", file.context(), version[0], version[1]);
  }
  std::uint8_t digits[4]{};
  file.read(digits, version[0] == 1 ? 2 : 4, "header");
  std::size_t length = 0;
  for (int digit = 3; digit >= 0; --digit) length = length * 256 + digits[digit];
  if (length > longest_npy_header) {
    fail<FileError>("{}: a header of {} bytes is longer than the limit of {}", file.context(), length,
                    longest_npy_header);
  }
  std::string text(length, '\0');
  file.read(text.data(), length, "header");
  return NpyHeaderParser(text, file.context()).parse();
}

/// The shape in which the data is row-major. Throws FileError if its size overflows or is not in the file.
inline Shape stored_shape(const InputFile& file, const NpyHeader& header) {
  try {
    const Layout logical("the header", header.shape);
    file.require(checked_bytes("the header", logical, size_of(header.dtype)), "data");
    return header.fortran_order ? transpose_layout(logical).shape() : header.shape;
  } catch (const ShapeError& error) {
    file.refuse(error.what());
  }
}

template <class T>
Tensor<T> read_npy_data(InputFile& file, const NpyHeader& header) {
  const auto stored = allocate_tensor<T, Host>(file.context().c_str(), stored_shape(file, header), default_device);
  const std::span<std::byte> bytes = std::as_writable_bytes(stored.span());
  file.read(bytes.data(), bytes.size(), "data");
  for (std::size_t word = 0; header.swaps_bytes && word < bytes.size(); word += sizeof(real_t<T>)) {
    std::reverse(bytes.data() + word, bytes.data() + word + sizeof(real_t<T>));
  }
  if constexpr (std::same_as<T, bool>) {
    // NumPy takes any byte but 0 for true, while in C++ only 0 and 1 are bools.
    for (std::byte& flag : bytes) flag = std::min(flag, std::byte{1});
  }
  return header.fortran_order ? stored.transpose() : stored;
}

/// Writes a view in row-major order, through a bounded buffer if it is not contiguous in host memory.
template <class T, class S>
void write_elements(ReplacementFile& file, const TensorSpan<const T, S>& span) {
  constexpr std::int64_t most_buffered = (std::int64_t{4} << 20) / sizeof(T);
  const auto bytes = static_cast<std::size_t>(span.size()) * sizeof(T);
  if (HostAccessible<S> && span.is_contiguous()) return file.write(span.data(), bytes);
  if (span.size() <= most_buffered) return file.write(to<Host>(span).data(), bytes);
  const std::int64_t rows = span.shape()[0];
  if (rows == 1) return write_elements(file, span.slice(0));
  const std::int64_t step = std::max<std::int64_t>(most_buffered / (span.size() / rows), 1);
  for (std::int64_t row = 0; row < rows; row += step) write_elements(file, span.slice(range(row, row + step)));
}

}  // namespace detail::inline TENSPAN_ISA

namespace io::inline TENSPAN_ISA {

/// Reads a .npy file whose elements are of type `T`; one in Fortran order gives a column-major view. Throws TypeError
/// for any other element type, and FileError if the file is unreadable or malformed.
template <Element T>
Tensor<T> load_npy(const std::filesystem::path& path) {
  detail::InputFile file("load_npy", path);
  const detail::NpyHeader header = detail::read_npy_header(file);
  if (header.dtype != dtype_of<T>) {
    detail::fail<TypeError>("{}: the elements are {}, not {}; load them as they are and use astype", file.context(),
                            header.dtype, dtype_of<T>);
  }
  return detail::read_npy_data<std::remove_const_t<T>>(file, header);
}

/// Reads a .npy file of any element type that the library has.
template <std::same_as<AnyTensor> Result = AnyTensor>
Result load_npy(const std::filesystem::path& path) {
  detail::InputFile file("load_npy", path);
  const detail::NpyHeader header = detail::read_npy_header(file);
  return visit_dtype(header.dtype,
                     [&]<class T>(std::type_identity<T>) -> Result { return detail::read_npy_data<T>(file, header); });
}

/// Writes any view's elements as a row-major .npy file, which replaces `path` only once it is complete. Throws
/// TypeError for bfloat16, which the format lacks, and FileError if writing fails.
template <DenseOperand A>
void save_npy(const std::filesystem::path& path, const A& a) {
  if (detail::npy_type_code(a.dtype()).empty()) {
    detail::fail<TypeError>("save_npy: {}: the format has no {}; convert with astype<float>", path.string(), a.dtype());
  }
  detail::checked_bytes("save_npy", a.layout(), sizeof(element_t<A>));
  detail::ReplacementFile file("save_npy", path);
  const std::string header = detail::format_npy_header(a.dtype(), a.shape());
  file.write(header.data(), header.size());
  detail::write_elements(file, detail::const_span(a));
  file.commit();
}

/// Writes a dense host tensor whose element type is known at run time.
template <std::same_as<AnyTensor> Any>
void save_npy(const std::filesystem::path& path, const Any& tensor) {
  tensor.visit([&](const auto& typed) { save_npy(path, typed); });
}

}  // namespace io::inline TENSPAN_ISA
}  // namespace tenspan
