#pragma once

// Eigen's dense matrices, arrays and vectors.

#include "tenspan/core/hide_macros.inl"

#include <Eigen/Core>
#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tenspan/interop/owning.hpp"

namespace tenspan {
namespace detail {

template <class Object, class Plain = std::remove_cvref_t<Object>>
concept EigenInMemory = (Plain::Flags & Eigen::DirectAccessBit) != 0;

/// Declared only, to ask whether a type is a matrix or an array, a user's class that derives from one, or a read-only
/// `Ref`, which holds the value of any expression that it cannot refer to.
template <class Derived>
void holds_elements(const Eigen::PlainObjectBase<Derived>*);
template <class Plain, int Options, class Stride>
void holds_elements(const Eigen::Ref<const Plain, Options, Stride>*);

template <class Object>
concept EigenOwner = requires(std::remove_cvref_t<Object>* object) { detail::holds_elements(object); };

struct DescribeEigen {
  template <class Object>
  auto operator()(Object& object) const {
    using Span = TensorSpan<std::remove_pointer_t<decltype(object.data())>>;
    if constexpr (Object::IsVectorAtCompileTime) {
      return Span(object.data(), {object.size()}, {object.innerStride()});
    } else {
      return Span(object.data(), {object.rows(), object.cols()}, {object.rowStride(), object.colStride()});
    }
  }
};

/// A layout of one or two axes as a matrix. One axis is a column, unless the type is a row.
template <class Plain>
Layout eigen_layout(const Layout& given) {
  if (given.rank() < 1 || given.rank() > 2) {
    fail<ShapeError>("to_eigen: shape {} has neither one axis nor two", given.shape());
  }
  const Layout layout = given.rank() == 1 ? unsqueeze_layout(given, Plain::RowsAtCompileTime == 1 ? 0 : 1) : given;
  const auto fits = [](std::int64_t extent, int fixed, int most) {
    return (fixed == Eigen::Dynamic || extent == fixed) && (most == Eigen::Dynamic || extent <= most);
  };
  if (!fits(layout.shape()[0], Plain::RowsAtCompileTime, Plain::MaxRowsAtCompileTime) ||
      !fits(layout.shape()[1], Plain::ColsAtCompileTime, Plain::MaxColsAtCompileTime)) {
    fail<ShapeError>("to_eigen: shape {} does not fit the matrix type", given.shape());
  }
  return layout;
}

}  // namespace detail

/// A tensor over an Eigen object that lies in memory, such as a matrix, a block or a map; a vector type gives one axis.
/// A temporary or moved matrix is taken over. Any other elements must outlive the tensor, and not be resized.
template <detail::EigenInMemory Object>
auto from_eigen(Object&& object) {
  return detail::share<detail::EigenOwner<Object>>(std::forward<Object>(object), detail::DescribeEigen{});
}

/// A tensor that owns an Eigen object's elements: `release()` runs exactly once, as for `wrap`.
template <detail::EigenInMemory Object, std::invocable Release>
auto from_eigen(Object&& object, Release release) {
  static_assert(std::is_lvalue_reference_v<Object> || !detail::EigenOwner<Object>,
                "a temporary matrix is taken over, and needs no release");
  return detail::share_until("from_eigen", object, detail::DescribeEigen{}, std::move(release));
}

/// A tensor of one or two axes, with any strides, as an `Eigen::Map` that keeps its elements alive. Eigen does not
/// vectorise such a map; name a type to get one that it does. Throws ShapeError for another rank.
template <class T, detail::HostAccessible S>
auto to_eigen(const Tensor<T, Dense<S>>& tensor) {
  using Plain = Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  using Stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  using Map = Eigen::Map<std::conditional_t<std::is_const_v<T>, const Plain, Plain>, Eigen::Unaligned, Stride>;
  const detail::Layout layout = detail::eigen_layout<Plain>(tensor.layout());
  const Stride stride(layout.strides()[0], layout.strides()[1]);
  return Owning<Map>(Map(tensor.data(), layout.shape()[0], layout.shape()[1], stride), tensor.memory());
}

/// The same as a map of the given type, such as `Eigen::VectorXf`. Throws ShapeError unless the tensor has its extents,
/// and is contiguous along the axis where that type is.
template <detail::EigenInMemory Plain, class T, detail::HostAccessible S>
auto to_eigen(const Tensor<T, Dense<S>>& tensor) {
  static_assert(std::same_as<typename Plain::Scalar, std::remove_const_t<T>>,
                "the matrix's scalar type must be the tensor's");
  using Map =
      Eigen::Map<std::conditional_t<std::is_const_v<T>, const Plain, Plain>, Eigen::Unaligned, Eigen::OuterStride<>>;
  const detail::Layout layout = detail::eigen_layout<Plain>(tensor.layout());
  constexpr std::int64_t inner = Plain::IsRowMajor ? 1 : 0;
  const bool has_lines = layout.size() > 0 && layout.shape()[1 - inner] > 1;
  const std::int64_t outer_stride = has_lines ? layout.strides()[1 - inner] : layout.shape()[inner];
  if ((layout.size() > 0 && layout.shape()[inner] > 1 && layout.strides()[inner] != 1) ||
      outer_stride < layout.shape()[inner]) {
    detail::fail<ShapeError>("to_eigen: shape {} with strides {} is not {}-major; name no type, or copy it",
                             tensor.shape(), tensor.strides(), Plain::IsRowMajor ? "row" : "column");
  }
  return Owning<Map>(Map(tensor.data(), layout.shape()[0], layout.shape()[1], Eigen::OuterStride<>(outer_stride)),
                     tensor.memory());
}

}  // namespace tenspan

#include "tenspan/core/restore_macros.inl"
