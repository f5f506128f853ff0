#pragma once

// Reading and writing at positions that a tensor gives. Indices are of any integer type, and a negative one counts from
// the end. One that is out of range throws IndexError before anything is written; on CUDA it is skipped, and thrown at
// the next synchronisation.

#include <cstdint>
#include <type_traits>

#include "tenspan/core/wrap.hpp"
#include "tenspan/cpu/index/index.hpp"
#include "tenspan/ops/create.hpp"
#include "tenspan/ops/views.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// An operand that must hold integers and lie in the space `S`, as a read-only span.
template <class S, DenseOperand Indices>
decltype(auto) checked_indices(const Indices& indices) {
  static_assert(Integer<element_t<Indices>>,
                "indices must be integers: convert with astype<std::int64_t>, or use extract for a mask");
  if constexpr (Integer<element_t<Indices>>) {
    return checked_span<element_t<Indices>, S>(indices);
  } else {
    return TensorSpan<const std::int64_t, S>();
  }
}

inline IndexedAxis indexed_axis(const Layout& layout, std::int64_t axis) {
  return {axis, layout.shape()[axis], layout.strides()[axis]};
}

/// A view with one axis replaced by axes of the given extents, along which it stands still.
template <class T, class S>
TensorSpan<T, S> standing_still(const char* op, const TensorSpan<T, S>& span, std::int64_t axis, const Shape& extents) {
  LayoutBuilder result{span.shape().part(0, axis), span.strides().part(0, axis)};
  for (const std::int64_t extent : extents) result.add(extent, 0);
  for (std::int64_t later = axis + 1; later < span.rank(); ++later) result.add_from(span.layout(), later);
  return {span.data(), result.finish(op), span.device()};
}

/// The shape over which indices along one axis run: theirs on that axis, and broadcast with `shape` on the others.
inline Shape indexing_shape(const char* op, const Shape& shape, const Shape& indices, std::int64_t axis) {
  if (indices.size() != shape.size()) {
    fail<ShapeError>("{}: indices of shape {} do not have the rank of shape {}", op, indices, shape);
  }
  return broadcast_shapes(op, shape.with(axis, indices[axis]), indices);
}

/// Gathers along an axis of `source`, which is seen as `still`. That and the indices, `spread`, broadcast to `shape`.
template <class T, class S, class Index, Destination Out>
auto gather_from(const char* op, const TensorSpan<const T, S>& source, std::int64_t axis,
                 const TensorSpan<const T, S>& still, const TensorSpan<const Index, S>& spread, const Shape& shape,
                 const Out& out) {
  const auto kernel = [&](const TensorSpan<T, S>& target) {
    const IndexedAxis indexed = indexed_axis(source.layout(), axis);
    check_indices_kernel(typename S::backend{}, op, indexed, spread);
    gather_kernel(typename S::backend{}, indexed, target, spread, still);
  };
  return produce<T, S>(op, out, shape, InPlace::never, kernel, source, spread);
}

template <DenseOperand A, DenseOperand Indices, Destination Out>
auto take_along(const char* op, const A& a, const Indices& indices, std::int64_t axis, const Out& out) {
  const auto& source = const_span(a);
  auto spread = checked_indices<space_t<A>>(indices);
  const auto still = standing_still(op, source, axis, spread.shape());
  for (std::int64_t later = axis + 1; later < a.rank(); ++later) spread = spread.unsqueeze(-1);
  return gather_from(op, source, axis, still, spread, still.shape(), out);
}

template <DenseOperand A, DenseOperand Indices, Destination Out>
auto gather_along(const char* op, const A& a, const Indices& indices, Axis axis, const Out& out) {
  const std::int64_t position = axis.resolve(op, a.rank());
  const auto& source = const_span(a);
  const auto& places = checked_indices<space_t<A>>(indices);
  const Shape shape = indexing_shape(op, a.shape(), places.shape(), position);
  return gather_from(op, source, position, standing_still(op, source, position, 1), places, shape, out);
}

/// How far the element at a row-major position lies above a view's lowest. A position that is out of range, which a
/// device reports only later, gives an offset that is too.
struct OffsetAt {
  Layout layout;
  std::int64_t lowest;

  template <class Index>
    requires std::integral<Index>
  TENSPAN_HOST_DEVICE std::int64_t operator()(Index position) const {
    const IndexedAxis all{0, layout.size(), 1};
    return all.contains(position) ? layout.offset_at(all.offset(position)) - lowest : INT64_MAX;
  }
};

/// Takes by row-major position from a view that no single stride walks, without copying all of it.
template <DenseOperand A, DenseOperand Indices, Destination Out>
auto take_scattered(const A& a, const Indices& indices, const Out& out) {
  using S = space_t<A>;
  const auto& positions = checked_indices<S>(indices);
  check_indices_kernel(backend_t<A>{}, "take", IndexedAxis{0, a.size(), 1}, positions);
  const AddressRange reach = address_range({nullptr, &a.layout(), 1});
  const auto offsets = apply_into<std::int64_t, S>("take", OffsetAt{a.layout(), reach.lowest}, NewResult{},
                                                   positions.shape(), positions);
  const TensorSpan<const element_t<A>, S> first(a.data() + reach.lowest, Layout("take", {}), a.device());
  const auto kernel = [&](const TensorSpan<element_t<A>, S>& target) {
    const IndexedAxis all{0, reach.highest - reach.lowest + 1, 1};
    gather_kernel(backend_t<A>{}, all, target, offsets.const_tensor_span(), first);
  };
  return produce<element_t<A>, S>("take", out, offsets.shape(), InPlace::never, kernel, const_span(a),
                                  offsets.const_tensor_span());
}

/// A tensor's own elements, or a scalar as a tensor of rank 0.
template <class T, class S, class Values>
auto as_values(const char* op, const Values& values, int device) {
  if constexpr (DenseOperand<Values>) {
    return wrap(TensorSpan<const T, S>(checked_span<T, S>(values)));
  } else {
    return Tensor<const T, Dense<S>>(full<T, S>({}, checked_scalar<T>(op, values), on_device(device)));
  }
}

template <class Combine, DenseOperand A, DenseOperand Indices, class Values, Destination Out>
auto scatter_with(const char* op, const A& a, const Indices& indices, const Values& values, Axis along,
                  const Out& out) {
  using T = element_t<A>;
  using S = space_t<A>;
  const std::int64_t axis = along.resolve(op, a.rank());
  const auto& source = const_span(a);
  const auto& places = checked_indices<S>(indices);
  const auto updates = as_values<T, S>(op, values, a.device());
  const Shape shape = a.shape().with(axis, indexing_shape(op, a.shape(), places.shape(), axis)[axis]);
  check_broadcasts_to(op, places.shape(), shape);
  check_broadcasts_to(op, updates.shape(), shape);
  const auto kernel = [&](const TensorSpan<T, S>& target) {
    const IndexedAxis indexed = indexed_axis(target.layout(), axis);
    check_indices_kernel(backend_t<A>{}, op, indexed, places);
    const auto start = [&] { copy_kernel(backend_t<A>{}, target, source); };
    scatter_kernel(backend_t<A>{}, op, start, Combine{}, indexed, standing_still(op, target, axis, shape[axis]), places,
                   updates.const_tensor_span());
  };
  return produce_updating<T, S>(op, out, kernel, source, places, updates.const_tensor_span());
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The slices at the given indices along an axis, which the result has replaced by the axes of `indices`.
template <DenseOperand A, DenseOperand Indices, Destination Out = NewResult>
auto take(const A& a, const Indices& indices, Axis axis, const Out& out = {}) {
  return detail::take_along("take", a, indices, axis.resolve("take", a.rank()), out);
}

/// The elements at the given row-major positions, in the shape of `indices`.
template <DenseOperand A, DenseOperand Indices, Destination Out = NewResult>
auto take(const A& a, const Indices& indices, const Out& out = {}) {
  if (!detail::reshape_layout("take", a.layout(), {a.size()})) return detail::take_scattered(a, indices, out);
  return take(a.view({a.size()}), indices, 0, out);
}

/// One element for each index, along an axis: for axis 1, `result[i][j] = a[i][indices[i][j]]`. The two have the same
/// rank, and broadcast on the other axes.
template <DenseOperand A, DenseOperand Indices, Destination Out = NewResult>
auto gather(const A& a, const Indices& indices, Axis axis, const Out& out = {}) {
  return detail::gather_along("gather", a, indices, axis, out);
}

/// NumPy's name for `gather`.
template <DenseOperand A, DenseOperand Indices, Destination Out = NewResult>
auto take_along_axis(const A& a, const Indices& indices, Axis axis, const Out& out = {}) {
  return detail::gather_along("take_along_axis", a, indices, axis, out);
}

/// `a` with values written along an axis: for axis 1, `result[i][indices[i][j]] = values[i][j]`. Indices have the rank
/// of `a`; they and the values broadcast. Of repeated indices the last wins. `into(a)` updates in place.
template <DenseOperand A, DenseOperand Indices, detail::TensorOrScalar Values, Destination Out = NewResult>
[[nodiscard]] auto scatter(const A& a, const Indices& indices, const Values& values, Axis axis, const Out& out = {}) {
  return detail::scatter_with<detail::Overwrite>("scatter", a, indices, values, axis, out);
}

/// Like `scatter`, but adds each value to what is there, so that repeated indices all count.
template <DenseOperand A, DenseOperand Indices, detail::TensorOrScalar Values, Destination Out = NewResult>
[[nodiscard]] auto scatter_add(const A& a, const Indices& indices, const Values& values, Axis axis,
                               const Out& out = {}) {
  return detail::scatter_with<detail::Add>("scatter_add", a, indices, values, axis, out);
}

/// NumPy's name for `scatter` in place.
template <DenseOperand A, DenseOperand Indices, detail::TensorOrScalar Values>
void put_along_axis(const A& a, const Indices& indices, const Values& values, Axis axis) {
  detail::scatter_with<detail::Overwrite>("put_along_axis", a, indices, values, axis, into(a));
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
