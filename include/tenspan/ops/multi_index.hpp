#pragma once

// Reading and writing through a tensor of indices for each of the leading axes, or through a mask. Indices broadcast
// with each other, and follow the rules in index.hpp.

#include <cstdint>
#include <initializer_list>
#include <utility>

#include "tenspan/ops/arithmetic.hpp"
#include "tenspan/ops/composed.hpp"
#include "tenspan/ops/join.hpp"
#include "tenspan/ops/mask.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// Adds what an index contributes to an offset. A bad index, which a device reports only later, spoils it for good.
struct AddOffset {
  template <class Index>
    requires std::integral<Index>
  TENSPAN_HOST_DEVICE std::int64_t operator()(std::int64_t offset, Index index) const {
    return offset != INT64_MAX && axis.contains(index) ? offset + axis.offset(index) : INT64_MAX;
  }

  IndexedAxis axis;
};

/// The leading axes of a view as a single one that runs over all the memory between their elements, and the places on
/// it that some indices name.
template <class T, class S>
struct Addressed {
  template <OperandList Indices>
  Addressed(const char* op, const TensorSpan<T, S>& span, const Indices& indices) {
    Shape shape;
    LayoutBuilder leading;
    for (const auto& index : indices) {
      if (leading.shape.size() == span.rank())
        fail<IndexError>("{}: there are more indices than shape {} has axes", op, span.shape());
      // With no elements the strides mean nothing, and may be large enough to overflow.
      const std::int64_t next = leading.shape.size();
      leading.add(span.shape()[next], span.empty() ? 0 : span.strides()[next]);
      shape = broadcast_shapes(op, shape, index.shape());
    }
    const Layout layout = leading.finish(op);
    const AddressRange reach = span.empty() ? AddressRange{0, 0} : address_range({nullptr, &layout, 1});
    places = allocate_tensor<std::int64_t, S>(op, shape, span.device());
    if (leading.shape.empty()) copy(0, into(places));
    std::int64_t axis = 0;
    for (const auto& index : indices) {
      const IndexedAxis indexed = indexed_axis(layout, axis);
      if (axis == 0) add(op, indexed, Constant<std::int64_t>{-reach.lowest}, checked_indices<S>(index));
      if (axis++ > 0) add(op, indexed, const_span(places), checked_indices<S>(index));
    }
    const Layout merged(op, Shape(reach.highest - reach.lowest + 1).joined(span.shape().part(axis, span.rank())),
                        Strides(1).joined(span.strides().part(axis, span.rank())));
    elements = {span.data() + reach.lowest, merged, span.device()};
  }

  template <class Offsets, class Index>
  void add(const char* op, const IndexedAxis& axis, const Offsets& offsets, const TensorSpan<const Index, S>& indices) {
    check_same_device(op, places.device(), indices.device());
    check_indices_kernel(typename S::backend{}, op, axis, indices);
    elementwise_kernel(typename S::backend{}, AddOffset{axis}, places.tensor_span(), offsets, indices);
  }

  TensorSpan<T, S> elements;
  Tensor<std::int64_t, Dense<S>> places;
};

/// Values that broadcast to a shape, and stay as they are while the output is written.
template <class T, class S, class Values>
Tensor<const T, Dense<S>> values_apart(const char* op, const Into<T, S>& out, const Values& given, const Shape& shape) {
  auto values = as_values<T, S>(op, given, out.span.device());
  check_broadcasts_to(op, values.shape(), shape);
  const CheckedInput input = checked_input(const_span(values));
  if (!check_output(op, checked_input(out.span), out.span.shape(), InPlace::never, {&input, 1}))
    values = cloned(op, values);
  return values.broadcast_to(shape);
}

template <class Combine, class T, class S, OperandList Indices, class Values>
void write_at(const char* op, const Into<T, S>& out, const Indices& indices, const Values& given) {
  const Addressed<T, S> target(op, out.span, indices);
  const Shape rest = target.elements.shape().without(0);
  const Shape shape = Shape(target.places.size()).joined(rest);
  const auto values = reshaped(op, values_apart(op, out, given, target.places.shape().joined(rest)), shape);
  if (values.empty() || out.span.empty()) return;
  const auto places = laid_along(target.places.view({shape[0]}), 0, shape.size());
  scatter_kernel(
      typename S::backend{}, op, [] {}, Combine{}, indexed_axis(target.elements.layout(), 0),
      standing_still(op, target.elements, 0, shape[0]), const_span(places), const_span(values));
}

template <OperandList Indices, Destination Out>
auto ravelled(const Indices& indices, const Shape& shape, const Out& out) {
  constexpr const char* op = "ravel_multi_index";
  using S = space_t<std::ranges::range_value_t<Indices>>;
  checked_size(op, shape);
  if (shape.empty() || std::ssize(indices) != shape.size())
    fail<ShapeError>("{}: there are {} indices, not one for each axis of shape {}", op, std::ssize(indices), shape);
  auto positions = zeros<std::int64_t, S>({}, on_device(indices.begin()->device()));
  for (std::int64_t axis = 0; const auto& index : indices) {
    check_below(op, checked_indices<S>(index), shape[axis]);
    positions =
        apply(op, MultiplyAdd{}, NewResult{}, std::move(positions), shape[axis++], as_type<std::int64_t>(index));
  }
  return deliver(op, std::move(positions), out);
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// NumPy's `a[i, j]`, as `take_at(a, {i, j})` or with a container. The result has the indices' shape, and then the axes
/// of `a` that have no index.
template <DenseOperand A, detail::OperandList Indices, Destination Out = NewResult>
auto take_at(const A& a, const Indices& indices, const Out& out = {}) {
  const detail::Addressed<const element_t<A>, space_t<A>> source("take_at", detail::const_span(a), indices);
  const auto still = detail::standing_still("take_at", source.elements, 0, source.places.shape());
  const auto places = detail::laid_along(source.places.const_tensor_span(), 0, still.rank());
  const auto kernel = [&](const TensorSpan<element_t<A>, space_t<A>>& target) {
    if (a.empty()) return;
    gather_kernel(backend_t<A>{}, detail::indexed_axis(source.elements.layout(), 0), target, places, still);
  };
  return detail::produce<element_t<A>, space_t<A>>("take_at", out, still.shape(), detail::InPlace::never, kernel,
                                                   detail::const_span(a));
}

/// The same for a list in braces.
template <DenseOperand A, DenseOperand Index, Destination Out = NewResult>
auto take_at(const A& a, std::initializer_list<Index> indices, const Out& out = {}) {
  return take_at<A, std::initializer_list<Index>>(a, indices, out);
}

/// NumPy's `a[i, j] = values`, as `put_at(a, {i, j}, values)`. The values broadcast. Of repeated indices the last wins.
template <DenseOperand A, detail::OperandList Indices, detail::TensorOrScalar Values>
void put_at(A&& a, const Indices& indices, const Values& values) {
  detail::write_at<detail::Overwrite>("put_at", into(a), indices, values);
}

/// The same for a list in braces.
template <DenseOperand A, DenseOperand Index, detail::TensorOrScalar Values>
void put_at(A&& a, std::initializer_list<Index> indices, const Values& values) {
  detail::write_at<detail::Overwrite>("put_at", into(a), indices, values);
}

/// NumPy's `np.add.at`: like `put_at`, but it adds, so that repeated indices all count.
template <DenseOperand A, detail::OperandList Indices, detail::TensorOrScalar Values>
void add_at(A&& a, const Indices& indices, const Values& values) {
  detail::write_at<detail::Add>("add_at", into(a), indices, values);
}

/// The same for a list in braces.
template <DenseOperand A, DenseOperand Index, detail::TensorOrScalar Values>
void add_at(A&& a, std::initializer_list<Index> indices, const Values& values) {
  detail::write_at<detail::Add>("add_at", into(a), indices, values);
}

/// NumPy's `a[mask] = values`. The mask has the shape of `a`, or of its leading axes. The values broadcast to an
/// element or a slice for each place where it holds.
template <DenseOperand A, DenseOperand Mask, detail::TensorOrScalar Values>
void put_where(A&& a, const Mask& mask, const Values& values) {
  const auto flags = detail::checked_span<bool, space_t<A>>(detail::checked_mask(mask));
  if (mask.rank() > a.rank() || mask.shape() != a.shape().part(0, mask.rank()))
    detail::fail<ShapeError>("put_where: a mask of shape {} does not fit shape {}", mask.shape(), a.shape());
  const auto target = into(a).span;
  if constexpr (detail::ScalarOperand<Values>) {
    where(detail::laid_along(flags, 0, a.rank()), values, target, into(target));
  } else if (const auto merged = detail::reshape_layout(
                 "put_where", a.layout(), Shape(mask.size()).joined(a.shape().part(mask.rank(), a.rank())))) {
    const auto positions = flatnonzero(flags);
    detail::write_at<detail::Overwrite>("put_where", into(target.view(merged->shape())), std::span(&positions, 1),
                                        values);
  } else {
    detail::write_at<detail::Overwrite>("put_where", into(target), unstack(nonzero(flags)), values);
  }
}

/// The index along each axis of a shape for row-major positions, with a new first axis for the axes. Throws IndexError
/// for a position that is negative or too large.
template <DenseOperand Positions, Destination Out = NewResult>
auto unravel_index(const Positions& positions, const Shape& shape, const Out& out = {}) {
  using S = space_t<Positions>;
  const auto flat = detail::as_type<std::int64_t>(detail::checked_indices<S>(positions));
  detail::check_below("unravel_index", flat, detail::checked_size("unravel_index", shape));
  const auto kernel = [&](const TensorSpan<std::int64_t, S>& target) {
    if (target.empty()) return;
    copy(flat, into(target.slice(-1)));
    for (std::int64_t axis = shape.size() - 1; axis > 0; --axis) {
      const auto rest = target.slice(axis);
      divide(rest, shape[axis], into(target.slice(axis - 1)));
      detail::apply("unravel_index", detail::MultiplyAdd{}, into(rest), target.slice(axis - 1), -shape[axis], rest);
    }
  };
  return detail::produce<std::int64_t, S>("unravel_index", out, Shape(shape.size()).joined(flat.shape()),
                                          detail::InPlace::never, kernel, flat.const_tensor_span());
}

/// The reverse of that: row-major positions, from indices whose first axis has a place for each axis of the shape.
template <DenseOperand Indices, Destination Out = NewResult>
auto ravel_multi_index(const Indices& indices, const Shape& shape, const Out& out = {}) {
  if (indices.rank() == 0 || indices.extent(0) != shape.size())
    detail::fail<ShapeError>("ravel_multi_index: indices of shape {} do not have a row for each axis of shape {}",
                             indices.shape(), shape);
  return detail::ravelled(unstack(detail::const_span(indices)), shape, out);
}

/// The same from a list of tensors that broadcast: `ravel_multi_index({rows, columns}, shape)`.
template <DenseOperand Index, Destination Out = NewResult>
auto ravel_multi_index(std::initializer_list<Index> indices, const Shape& shape, const Out& out = {}) {
  return detail::ravelled(indices, shape, out);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
