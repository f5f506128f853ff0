#pragma once

// The attributes that an operator's kernel and its gradient both read, as the ops' options.

#include <cstdint>
#include <string_view>
#include <vector>

#include "inputs.hpp"
#include "tenspan/fft/cosine.hpp"
#include "tenspan/linalg/solve.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

inline fft::Norm norm_of(const Arguments& in) {
  return static_cast<fft::Norm>(in.choice("norm", {"backward", "ortho", "forward"}));
}

inline fft::AxesOptions axes_options(const Arguments& in) {
  return {in.extents("shape"), Axes(in.attribute("axes").integers()), norm_of(in)};
}

inline fft::CosineOptions cosine_options(const Arguments& in) {
  return {in.integer("type"), in.optional_integer("length"), in.axis(), norm_of(in)};
}

inline linalg::TriangularOptions triangular_options(const Arguments& in) {
  return {in.flag("lower"), in.flag("unit_diagonal")};
}

/// Throws unless a list has an entry for each of `count` axes.
inline const std::vector<std::int64_t>& one_for_each(const Arguments& in, std::string_view key, std::size_t count) {
  const std::vector<std::int64_t>& given = in.attribute(key).integers();
  if (given.size() != count)
    fail<ValueError>("{}: the attribute '{}' has {} entries, not {}", in.name(), key, given.size(), count);
  return given;
}

inline PadWidths pad_widths(const Arguments& in) {
  const std::int64_t rank = in.shape(0).size();
  const std::vector<std::int64_t>& pads = one_for_each(in, "pads", 2 * rank);
  std::vector<PadWidths::Pair> widths;
  widths.reserve(rank);
  for (std::int64_t axis = 0; axis < rank; ++axis) widths.emplace_back(pads[axis], pads[rank + axis]);
  return widths;
}

inline PadMode pad_mode(const Arguments& in) {
  return static_cast<PadMode>(in.choice("mode", {"constant", "edge", "reflect", "symmetric", "wrap"}));
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
