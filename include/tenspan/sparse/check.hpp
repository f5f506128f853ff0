#pragma once

// Checking the indices that a sparse tensor is made from. Kernels only raise flags; the host then finds what to report.

#include <concepts>
#include <cstdint>

#include "tenspan/ops/index.hpp"
#include "tenspan/sparse/compressed.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Flags that any number of threads may raise at once.
struct Flaws {
  enum Kind : std::uint8_t { invalid, unordered };

  [[nodiscard]] TENSPAN_HOST_DEVICE bool has(Kind kind) const {
#if defined(__CUDA_ARCH__)
    return static_cast<volatile int*>(flags)[kind] != 0;
#else
    return is_raised(flags[kind]);
#endif
  }

  TENSPAN_HOST_DEVICE void raise(Kind kind) const {
#if defined(__CUDA_ARCH__)
    static_cast<volatile int*>(flags)[kind] = 1;
#else
    raise_flag(flags[kind]);
#endif
  }

  int* flags;
};

struct Verdict {
  bool valid;
  bool ordered;
};

/// What `search(flaws)` finds. It waits for the device.
template <class S>
Verdict find_flaws(const char* op, int device, FunctionRef<void(Flaws)> search) {
  const auto flags = filled<int, S>(op, 2, 0, on_device(device));
  search({flags.data()});
  const auto found = to<Host>(flags);
  return {found(+Flaws::invalid) == 0, found(+Flaws::unordered) == 0};
}

/// Throws IndexError for the first index that is not within an axis, if there is one.
template <class Index, class S>
[[gnu::cold]] void refuse_outside(const char* op, const DenseIn<const Index, S>& indices, std::int64_t axis,
                                  std::int64_t extent) {
  std::int64_t position = 0;
  for (const Index index : to_vector(indices)) {
    if (index < 0 || index >= extent) {
      fail<IndexError>("{}: index {}, at position {}, is out of range for axis {} of extent {}", op, index, position,
                       axis, extent);
    }
    ++position;
  }
}

template <class Index>
struct CheckCoordinate {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t entry) const {
    if (rows[entry] < 0 || rows[entry] >= height || columns[entry] < 0 || columns[entry] >= width)
      flaws.raise(Flaws::invalid);
    // Asking first keeps the branch predictable, and the flag's cache line shared.
    if (entry == 0 || flaws.has(Flaws::unordered)) return;
    if (rows[entry - 1] == rows[entry] ? columns[entry - 1] >= columns[entry] : rows[entry - 1] > rows[entry])
      flaws.raise(Flaws::unordered);
  }

  const Index* rows;
  const Index* columns;
  std::int64_t height;
  std::int64_t width;
  Flaws flaws;
};

/// Throws IndexError unless all entries lie in the matrix, and says whether they rise strictly.
template <class Index, class S>
bool check_coordinates(const char* op, const DenseIn<const Index, S>& rows, const DenseIn<const Index, S>& columns,
                       std::int64_t height, std::int64_t width, std::int64_t first_axis = 0) {
  const Verdict verdict = find_flaws<S>(op, rows.device(), [&](Flaws flaws) {
    each_index_kernel(typename S::backend{}, rows.device(), rows.size(),
                      CheckCoordinate<Index>{rows.data(), columns.data(), height, width, flaws});
  });
  if (!verdict.valid) {
    refuse_outside(op, rows, first_axis, height);
    refuse_outside(op, columns, 1, width);
  }
  return verdict.ordered;
}

/// The same for contiguous indices into one axis.
template <class Index, class S>
bool check_rows(const char* op, const DenseIn<const Index, S>& rows, std::int64_t extent, std::int64_t axis = 0) {
  return check_coordinates(op, rows, rows, extent, extent, axis);
}

template <class Index>
struct CheckOffset {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t line) const {
    if (!is_valid(line)) flaws.raise(Flaws::invalid);
  }

  [[nodiscard]] TENSPAN_HOST_DEVICE bool is_valid(std::int64_t line) const {
    const Index offset = lines.offsets[line];
    return (line == 0 ? offset == 0 : offset >= lines.offsets[line - 1]) &&
           (line < lines.count || offset == lines.entries);
  }

  Lines<Index> lines;
  Flaws flaws;
};

template <class Index>
struct CheckEntry {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t line, std::int64_t position) const {
    if (indices[position] < 0 || indices[position] >= width) flaws.raise(Flaws::invalid);
    if (flaws.has(Flaws::unordered) || position == offsets[line]) return;
    if (indices[position - 1] >= indices[position]) flaws.raise(Flaws::unordered);
  }

  const Index* offsets;
  const Index* indices;
  std::int64_t width;
  Flaws flaws;
};

template <class T, class S, class Index>
[[gnu::cold]] void refuse_offsets(const char* op, const Compressed<T, S, Index>& matrix) {
  const auto offsets = to<Host>(matrix.offsets);
  const CheckOffset<Index> check{{offsets.data(), offsets.size() - 1, matrix.indices.size(), 0}, {}};
  std::int64_t line = 0;
  while (line < check.lines.count && check.is_valid(line)) ++line;
  fail<ValueError>("{}: the offsets must rise from 0 to the number of entries, {}, but offset {} is {}", op,
                   check.lines.entries, line, offsets(line));
}

/// Throws unless the offsets are sound and the indices within `axis`, and says whether each line's rise strictly.
template <class T, class S, class Index>
bool check_lines(const char* op, const Compressed<T, S, Index>& matrix, std::int64_t axis) {
  const typename S::backend backend{};
  const Lines<Index> lines = matrix.lines();
  const auto search_offsets = [&](Flaws flaws) {
    each_index_kernel(backend, lines.device, lines.count + 1, CheckOffset<Index>{lines, flaws});
  };
  if (!find_flaws<S>(op, lines.device, search_offsets).valid) refuse_offsets(op, matrix);
  const Verdict verdict = find_flaws<S>(op, lines.device, [&](Flaws flaws) {
    each_entry_kernel(backend, lines, CheckEntry<Index>{lines.offsets, matrix.indices.data(), matrix.width, flaws});
  });
  if (!verdict.valid) refuse_outside(op, matrix.indices, axis, matrix.width);
  return verdict.ordered;
}

/// Counts a negative index from the end, and leaves one that is out of range as it is.
struct FromStart {
  template <std::integral Index>
  TENSPAN_HOST_DEVICE std::int64_t operator()(Index index) const {
    const std::int64_t number = to_int64(index);
    return number < 0 && number >= -extent ? number + extent : number;
  }

  std::int64_t extent;
};

/// Indices of any type and shape into an axis, on one axis and counted from the start. They are not checked.
template <class S, DenseOperand Indices>
DenseIn<const std::int64_t, S> counted_from_start(const char* op, const Indices& indices, std::int64_t extent) {
  const auto& given = checked_indices<S>(indices);
  return apply_into<std::int64_t, S>(op, FromStart{extent}, NewResult{}, given.shape(), given).view({given.size()});
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
