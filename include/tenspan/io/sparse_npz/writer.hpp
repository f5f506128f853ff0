#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "tenspan/io/arrays/sparse_file.hpp"
#include "tenspan/io/npz.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// Writes a matrix that is CSR, CSC or COO. `add_arrays(add)` calls `add(dtype, count, elements)` for its offsets or
/// rows, for its other indices, and for its values.
template <class AddArrays>
void write_sparse_npz(const std::filesystem::path& path, io::Compression compression, Format format, const Shape& shape,
                      DType value_type, AddArrays add_arrays) {
  if (value_type == DType::float16 || value_type == DType::bfloat16)
    fail<TypeError>("save_sparse_npz: {}: SciPy has no sparse {}; convert with astype<float>", path_text(path),
                    value_type);
  const bool is_coo = format == Format::coo;
  const std::string_view word = is_coo ? "coo" : (format == Format::csr ? "csr" : "csc");
  const std::array names{is_coo ? "row" : "indptr", is_coo ? "col" : "indices", "data"};
  const std::array extents{shape[0], shape[1]};
  // Without this, SciPy gives a matrix of its older kind, whose `*` is the matrix product.
  const bool is_array = true;

  NpzWriter file("save_sparse_npz", path, compression);
  file.add_bytes("format", "|S3", {}, word.data(), word.size());
  file.add_bytes("shape", DType::int64, {2}, extents.data(), sizeof(extents));
  file.add_bytes("_is_array", DType::boolean, {}, &is_array, 1);
  auto name = names.begin();
  add_arrays(
      [&](DType dtype, std::int64_t count, const auto& elements) { file.add(*name++, dtype, {count}, elements); });
  file.commit();
}

/// A default or moved-from tensor has no offsets, so its arrays are those of an empty list.
inline Format format_to_save(Format format, std::int64_t major_count) {
  return major_count == 0 ? Format::coo : format;
}

}  // namespace detail::inline TENSPAN_BUILD

namespace io::inline TENSPAN_BUILD {

/// Writes a sparse matrix as `scipy.sparse.save_npz` does, in its own layout; a `RowSparse` one is written as CSR. The
/// file replaces `path` only once it is complete. Throws ShapeError unless there are two axes, TypeError for 16-bit
/// floats, which SciPy lacks, and FileError if writing fails.
template <SparseOperand A>
void save_sparse_npz(const std::filesystem::path& path, const A& a, Compression compression = Compression::deflated) {
  if constexpr (detail::format_of<A> == detail::Format::row_sparse) {
    detail::check_is_matrix(detail::file_context("save_sparse_npz", path), a.shape());
    save_sparse_npz(path, to_csr(a), compression);
  } else {
    const auto& parts = detail::parts_of(a);
    const detail::Format format = detail::format_to_save(detail::format_of<A>, parts.major.size());
    detail::write_sparse_npz(path, compression, format, a.shape(), a.dtype(), [&](auto add) {
      add(parts.major.dtype(), parts.major.size(), detail::const_span(parts.major));
      add(parts.minor.dtype(), parts.minor.size(), detail::const_span(parts.minor));
      add(parts.values.dtype(), parts.values.size(), detail::const_span(parts.values));
    });
  }
}

}  // namespace io::inline TENSPAN_BUILD
}  // namespace tenspan
