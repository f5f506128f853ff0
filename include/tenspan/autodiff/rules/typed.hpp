#pragma once

// A rule is written once, for two kinds of value: typed tensors, and the registry's. This is the first kind. It has
// the library's own ops, and the few more that follow. src/runtime/gradients/value.hpp has the same for the second.

#include <complex>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tenspan/autodiff/graph/slot.hpp"
#include "tenspan/autodiff/rules/plain_ops.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

/// A view by a layout that is known to be good. It may be written only where the caller knows that it can be.
template <class T, class S>
DenseIn<std::remove_const_t<T>, S> viewed(const DenseIn<T, S>& value, const OffsetLayout& view) {
  return {value.memory(), const_cast<std::remove_const_t<T>*>(value.data()) + view.offset, view.layout, value.device()};
}

template <class T, class S>
DenseIn<T, S> stretched(const DenseIn<T, S>& value, const Shape& shape) {
  return viewed(value, {broadcast_layout("backward", value.layout(), shape)});
}

template <class T, class S>
DenseIn<T, S> conjugate(DenseIn<T, S> value) {
  if constexpr (Complex<T>) value = tenspan::conj(std::move(value));
  return value;
}

/// With the element type of the second.
template <class From, class T, class S>
DenseIn<T, S> as_type_of(DenseIn<From, S> value, const DenseIn<T, S>& /*model*/) {
  if constexpr (std::same_as<From, T>) {
    return value;
  } else {
    return astype<T>(value);
  }
}

template <class T, class S>
auto times_i(const DenseIn<T, S>& value) {
  return astype<std::complex<real_t<T>>>(value) * std::complex<real_t<T>>(0, 1);
}

template <class T, class S>
DenseIn<T, S> zeros_beside(const DenseIn<T, S>& model, const Shape& shape) {
  return zeros<T, S>(shape, on_device(model.device()));
}

/// Each element's row-major position.
template <class T, class S>
DenseIn<std::int64_t, S> positions_beside(const DenseIn<T, S>& model, const Shape& shape) {
  return arange<std::int64_t, S>(product(shape, 0, shape.size()), on_device(model.device())).view(shape);
}

template <class T, class S>
void add_to(const DenseIn<T, S>& target, const DenseIn<T, S>& term) {
  tenspan::add(target, term, into(target));
}

template <class T, class S>
void scatter_add_to(const DenseIn<T, S>& target, const DenseIn<std::int64_t, S>& indices, const DenseIn<T, S>& terms,
                    Axis axis) {
  tenspan::scatter_add(target, indices, terms, axis, into(target));
}

template <class T, class S>
DenseIn<T, S> contracted(std::string_view equation, const std::vector<DenseIn<T, S>>& operands) {
  const std::vector<TensorSpan<const T, S>> spans(operands.begin(), operands.end());
  return evaluate_einsum<T, S>(equation, spans, NewResult{});
}

/// How the values of type `T` in the space `S` pass to and from a graph. Gradients for 16-bit floats are carried in
/// `float`, and rounded once at the end.
template <class T, class S>
struct Typed {
  using Computed = compute_t<T>;
  using Value = DenseIn<Computed, S>;

  /// It is not const, so that an op may reuse its memory, which ops do only where nothing else can see that.
  static Value load(const AnyTensor& tensor) {
    if constexpr (HalfFloat<T>) {
      if (tensor.dtype() == dtype_of<T>) return astype<Computed>(ErasedTensor::view_as<T, S>(tensor));
    }
    return ErasedTensor::view_as<Computed, S>(tensor);
  }

  static auto load_indices(const AnyTensor& tensor) { return ErasedTensor::view_as<std::int64_t, S>(tensor); }
  static auto load_mask(const AnyTensor& tensor) { return ErasedTensor::view_as<bool, S>(tensor); }

  template <class Sparse>
  static Sparse load_sparse(const AnyTensor& tensor) {
    return tensor.as<typename Sparse::element_type, typename Sparse::storage>();
  }

  static Value zeros(const Shape& shape, const Slot& model) {
    return tenspan::zeros<Computed, S>(shape, on_device(model.device()));
  }

  /// A gradient in the type and place of what it is for. That for a real number is the real part.
  template <class From, class FromSpace>
  static Value converted(DenseIn<From, FromSpace> value, const Slot& model) {
    if constexpr (!std::same_as<From, Computed>) {
      return converted(astype<Computed>(value), model);
    } else if constexpr (!std::same_as<FromSpace, S>) {
      return to<S>(value, on_device(model.device()));
    } else if constexpr (!HostAccessible<S>) {
      return value.device() == model.device() ? std::move(value) : to<S>(value, on_device(model.device()));
    } else {
      return value;
    }
  }

  static bool is_spare(const Value& value) { return value.memory().is_exclusive() && value.is_contiguous(); }

  static DenseIn<T, S> rounded(const Value& value, DType /*dtype*/) { return as_type_of(value, DenseIn<T, S>()); }

  static AnyTensor as_row_sparse(const Shape& table, const DenseIn<std::int64_t, S>& indices, const Value& rows,
                                 DType dtype) {
    return gather_rows_gradient(table, indices, rounded(rows, dtype));
  }
};

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD
