#pragma once

// A compressed matrix apart from which way round it lies, and the steps from which ops on one are built.

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tenspan/cpu/threads/each.hpp"
#include "tenspan/ops/along_axis.hpp"
#include "tenspan/ops/compare.hpp"
#include "tenspan/ops/create.hpp"
#include "tenspan/sparse/layouts.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Elements as a functor reads and writes them on any backend. `Seen` is their type in its kernels.
template <class Seen>
struct Elements {
  using Value = compute_t<Seen>;

  [[nodiscard]] TENSPAN_HOST_DEVICE Value get(std::int64_t position) const {
    if constexpr (Complex<Seen>) {
      return {parts[2 * position], parts[2 * position + 1]};
    } else {
      return static_cast<Value>(parts[position]);
    }
  }

  TENSPAN_HOST_DEVICE void set(std::int64_t position, Value value) const {
    if constexpr (Complex<Seen>) {
      parts[2 * position] = value.real();
      parts[2 * position + 1] = value.imag();
    } else {
      parts[position] = static_cast<Seen>(value);
    }
  }

  real_t<Seen>* parts;
};

template <class A>
using seen_t = kernel_element_t<backend_t<A>, element_t<A>>;

template <DenseOperand A>
Elements<seen_t<A>> elements_of(const A& a) {
  return {reinterpret_cast<real_t<element_t<A>>*>(const_cast<element_t<A>*>(a.data()))};
}

/// Sorted lines with no repeats. `T` is const where the values may be another tensor's.
template <class T, class S, class Index>
struct Compressed {
  using value_type = std::remove_const_t<T>;
  using space = S;

  [[nodiscard]] int device() const { return offsets.device(); }
  [[nodiscard]] Lines<Index> lines() const { return {offsets.data(), offsets.size() - 1, indices.size(), device()}; }
  [[nodiscard]] CompressedSpan<value_type, Index> span() const {
    return {lines(), width, indices.data(), values.data()};
  }

  // A template, since nvcc warns of a conversion to the class itself even where a constraint rules it out.
  template <std::same_as<const T> ReadOnly>
  operator Compressed<ReadOnly, S, Index>() const {
    return {width, offsets, indices, values};
  }

  std::int64_t width;
  DenseIn<const Index, S> offsets;
  DenseIn<const Index, S> indices;
  DenseIn<T, S> values;
};

/// Throws ShapeError unless `Index` can hold a number.
template <class Index>
void check_fits(const char* op, const char* what, std::int64_t number) {
  if (number <= highest<Index>) return;
  fail<ShapeError>("{}: {} {} overflows 32-bit indices; use 64-bit ones, as from astype_indices<std::int64_t>", op,
                   what, number);
}

/// Throws ShapeError unless a tensor of this format and index type can have the shape.
template <Format Kind, class Index>
void check_sparse_shape(const char* op, const Shape& shape) {
  if (Kind == Format::row_sparse ? shape.empty() : shape.size() != 2) {
    fail<ShapeError>("{}: shape {} does not have {}", op, shape,
                     Kind == Format::row_sparse ? "an axis of rows" : "the two axes of a matrix");
  }
  for (const std::int64_t extent : shape) {
    if (extent < 0) fail<ShapeError>("{}: shape {} has a negative extent", op, shape);
  }
  check_fits<Index>(op, "the extent", shape[0]);
  if (Kind != Format::row_sparse) check_fits<Index>(op, "the extent", shape[1]);
}

/// Whether two sparse operands can meet in an op; one compile error if not.
template <class A, class B>
consteval bool go_together() {
  constexpr bool same_space = std::same_as<space_t<A>, space_t<B>>;
  constexpr bool same_type = std::same_as<element_t<A>, element_t<B>>;
  constexpr bool same_index = std::same_as<index_t<A>, index_t<B>>;
  static_assert(same_space, "the operands are in different spaces: copy one with to<Space>");
  static_assert(same_type || !same_space, "the operands have different element types: convert one with astype");
  static_assert(same_index || !same_type || !same_space,
                "the operands have different index types: convert one with astype_indices");
  return same_space && same_type && same_index;
}

/// Indices for a new result. They never change, so they are shared, unless they are only borrowed and might go first.
template <class Index, class S>
DenseIn<const Index, S> kept_alive(const char* op, const DenseIn<const Index, S>& indices) {
  return indices.memory() || indices.empty() ? indices : DenseIn<const Index, S>(cloned(op, indices));
}

/// The `Csr` or `Csc` tensor that has these lines.
template <Format Kind, class T, class S, class Index>
auto from_lines(const char* op, Compressed<T, S, Index> matrix) {
  const std::int64_t count = matrix.lines().count;
  const Shape shape = Kind == Format::csr ? Shape{count, matrix.width} : Shape{matrix.width, count};
  return assemble<Kind, T, S, Index>(
      {shape, kept_alive(op, matrix.offsets), kept_alive(op, matrix.indices), std::move(matrix.values)});
}

/// A result that is being made: its offsets first, and then its entries, once their number is known.
template <class T, class S, class Index>
struct NewLines {
  NewLines(const char* name, std::int64_t count, int device)
      : op(name), offsets(allocate_tensor<Index, S>(op, checked_add(op, count, 1), device)) {}

  /// From a zero followed by each line's length, which it overwrites.
  NewLines(const char* name, const DenseIn<std::int64_t, S>& lengths) : op(name) {
    scan<Sum<std::int64_t>>(op, lengths, 0, into(lengths));
    offsets = astype<Index>(lengths);
    allocate(read_item(lengths.slice(-1)));
  }

  EntrySpace<T, Index> allocate(std::int64_t entries) {
    check_fits<Index>(op, "the number of entries", entries);
    indices = allocate_tensor<Index, S>(op, entries, offsets.device());
    values = allocate_tensor<T, S>(op, entries, offsets.device());
    return {indices.data(), values.data()};
  }

  [[nodiscard]] Compressed<T, S, Index> finish(std::int64_t width) const { return {width, offsets, indices, values}; }

  const char* op;
  DenseIn<Index, S> offsets;
  DenseIn<Index, S> indices;
  DenseIn<T, S> values;
};

template <class T, class S, class Index>
Compressed<T, S, Index> empty_lines(const char* op, std::int64_t count, std::int64_t width, int device) {
  NewLines<T, S, Index> result(op, count, device);
  copy(0, into(result.offsets));
  result.allocate(0);
  return result.finish(width);
}

template <class Index>
struct WriteLineNumber {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t line, std::int64_t position) const {
    numbers[position] = static_cast<Index>(line);
  }

  Index* numbers;
};

/// Each entry's line.
template <class S, class Index>
DenseIn<Index, S> line_numbers(const char* op, const Lines<Index>& lines) {
  auto numbers = allocate_tensor<Index, S>(op, lines.entries, lines.device);
  each_entry_kernel(typename S::backend{}, lines, WriteLineNumber<Index>{numbers.data()});
  return numbers;
}

template <class Index, class Key>
struct FindLineStart {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t line) const {
    std::int64_t before = 0;
    for (std::int64_t open = count; open > 0; open /= 2)
      before += keys[before + open / 2] < line * step ? open - open / 2 : 0;
    offsets[line] = static_cast<Index>(before);
  }

  const Key* keys;
  std::int64_t count;
  std::int64_t step;
  Index* offsets;
};

/// The offsets of `count` lines, of which line `i` holds the sorted keys from `i * step` on.
template <class Index, DenseOperand Keys>
DenseIn<Index, space_t<Keys>> offsets_of_sorted(const char* op, const Keys& keys, std::int64_t count,
                                                std::int64_t step = 1) {
  auto offsets = allocate_tensor<Index, space_t<Keys>>(op, checked_add(op, count, 1), keys.device());
  each_index_kernel(backend_t<Keys>{}, keys.device(), count + 1,
                    FindLineStart<Index, element_t<Keys>>{keys.data(), keys.size(), step, offsets.data()});
  return offsets;
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
