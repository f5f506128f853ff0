#pragma once

// The arrays that a sparse tensor is made from. Kernels trust indices once they are checked, so a tensor must not keep
// any that the caller could still change, unless it was asked to borrow them.

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tenspan/sparse/compressed.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// When a new tensor shares the indices that it is given.
enum class Sharing : std::uint8_t {
  /// Only if nothing else can reach them.
  if_temporary,
  /// Always, or it throws.
  required,
};

template <class Indices>
using given_index_t = std::conditional_t<SparseIndex<element_t<Indices>>, element_t<Indices>, std::int64_t>;

/// Whether a forwarded argument is a handle that its caller has given up.
template <class Passed>
concept GivenUp = std::same_as<Passed, Tensor<typename Passed::element_type, Dense<typename Passed::space>>>;

template <DenseOperand A>
auto shared_array(const char* op, const A& a, Sharing sharing) {
  if (sharing == Sharing::required && !a.is_contiguous()) {
    fail<ValueError>("{}: an array with strides {} is not contiguous, and cannot be shared; use ascontiguousarray", op,
                     a.strides());
  }
  return ascontiguousarray(a);
}

/// Contiguous indices for a new tensor.
template <class Index, class S>
struct GivenIndices {
  /// What the tensor holds.
  [[nodiscard]] DenseIn<const Index, S> kept(const char* op) const {
    return needs_copy ? DenseIn<const Index, S>(cloned(op, array)) : array;
  }

  DenseIn<const Index, S> array;
  bool needs_copy = false;
};

/// Indices that go with `values`, of which there must be `count`. `Passed` is their forwarded type.
template <class Index, class Passed, class T, class S>
GivenIndices<Index, S> given_indices(const char* op, const char* name, const std::remove_cvref_t<Passed>& indices,
                                     std::int64_t count, const DenseIn<T, S>& values, Sharing sharing) {
  constexpr bool fits = std::same_as<element_t<Passed>, Index>;
  constexpr bool same_space = std::same_as<space_t<Passed>, S>;
  static_assert(fits, "a sparse tensor's indices are all std::int32_t or all std::int64_t: convert with astype");
  static_assert(same_space || !fits, "the indices and the values are in different spaces: copy one with to<Space>");
  if (indices.shape() != Shape{count})
    fail<ShapeError>("{}: the {} have shape {}, not {}", op, name, indices.shape(), Shape{count});
  check_same_device(op, indices.device(), values.device());
  bool needs_copy = sharing == Sharing::if_temporary && indices.is_contiguous();
  if constexpr (GivenUp<Passed>) needs_copy = needs_copy && !indices.memory().is_exclusive();
  if constexpr (fits && same_space) return {shared_array(op, indices, sharing), needs_copy};
  return {};
}

/// Empties a handle that was moved in. It comes last, so that a refusal leaves the caller its arrays.
template <class Passed>
void finish_taking([[maybe_unused]] Passed&& indices) noexcept {
  if constexpr (GivenUp<Passed>) indices = Passed();
}

/// What a `Coo` tensor holds. Where both are copied they share one block, which is how torch needs them.
template <class Index, class S>
std::pair<DenseIn<const Index, S>, DenseIn<const Index, S>> kept_coordinates(const char* op,
                                                                             const GivenIndices<Index, S>& rows,
                                                                             const GivenIndices<Index, S>& columns) {
  if (!rows.needs_copy || !columns.needs_copy) return {rows.kept(op), columns.kept(op)};
  const auto both = allocate_tensor<Index, S>(op, {2, rows.array.size()}, rows.array.device());
  copy(rows.array, into(both.slice(0)));
  copy(columns.array, into(both.slice(1)));
  return {both.slice(0), both.slice(1)};
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
