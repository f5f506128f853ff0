#pragma once

#include <cstdint>

#include "tenspan/cpu/vision/grid_sample.hpp"
#include "tenspan/nn/operands.hpp"
#include "tenspan/nn/window_options.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

template <class T, class S>
void run_grid_sample(const char* op, const TensorSpan<const T, S>& source, const TensorSpan<const T, S>& grid,
                     const TensorSpan<T, S>& result, const nn::GridOptions& options) {
  const Readable<T, S> input(op, source);
  const Readable<T, S> points(op, grid, true);
  const TensorSpan<const compute_t<T>> images = on_host(input.span());
  write_through(op, result.moveaxis(1, samples_by_channel(images) ? -1 : 1), true, [&](const auto& output) {
    grid_sample_on_cpu(op, images, points.span().data(), product(grid.shape(), 1, grid.rank() - 1), output.data(),
                       options);
  });
}

/// The coordinate of a place along an axis. A single place is in the middle.
template <class T>
T grid_coordinate(std::int64_t place, std::int64_t extent, bool align_corners) {
  if (extent == 1) return 0;
  return static_cast<T>(static_cast<double>(2 * place + 1 - extent) /
                        static_cast<double>(align_corners ? extent - 1 : extent));
}

/// The matrices and the grid are row-major.
template <int Rank, class T>
void fill_affine_grid(const char* op, const T* matrices, T* grid, const Shape& shape, bool align_corners) {
  const std::int64_t width = shape[Rank];
  const Workspace<T> across(op, width);
  for (std::int64_t x = 0; x < width; ++x) across.data()[x] = grid_coordinate<T>(x, width, align_corners);
  Partition(product(shape, 0, Rank), width * Rank).run([&](std::int64_t begin, std::int64_t end, std::int64_t) {
    for (std::int64_t row = begin; row < end; ++row) {
      const T* const matrix = matrices + row / product(shape, 1, Rank) * Rank * (Rank + 1);
      const T y = grid_coordinate<T>(row % shape[Rank - 1], shape[Rank - 1], align_corners);
      const T z = Rank == 3 ? grid_coordinate<T>(row / shape[2] % shape[1], shape[1], align_corners) : 0;
      T slopes[std::size_t{Rank}];
      T starts[std::size_t{Rank}];
      for (int axis = 0; axis < Rank; ++axis) {
        const T* const factors = matrix + axis * (Rank + 1);
        slopes[axis] = factors[0];
        starts[axis] = factors[1] * y + (Rank == 3 ? factors[2] * z : 0) + factors[Rank];
      }
      T* point = grid + row * width * Rank;
      for (const T* x = across.data(); x != across.data() + width; ++x, point += Rank) {
        const T coordinate = *x;
        TENSPAN_UNROLL(3)
        for (int axis = 0; axis < Rank; ++axis) point[axis] = slopes[axis] * coordinate + starts[axis];
      }
    }
  });
}

}  // namespace detail::inline TENSPAN_BUILD

namespace nn::inline TENSPAN_BUILD {

/// Samples `(batch, channels, ...)`, with one to three further axes, at points of shape `(batch, ..., coordinates)`.
/// A point's first coordinate is along the image's last axis. The result is `(batch, channels, ...)`, with the grid's
/// axes.
template <DenseOperand A, Destination Out = NewResult>
auto grid_sample(const A& input, const detail::SpanLike<A>& grid, const GridOptions& options = {},
                 const Out& out = {}) {
  static_assert(detail::layers_take<element_t<A>>());
  static_assert(detail::HostAccessible<space_t<A>>, "grid_sample runs on the host: copy with to<Host>");
  constexpr const char* op = "grid_sample";
  const auto& source = detail::const_span(input);
  const Shape extents = source.shape().part(2, 2 + detail::spatial_rank(op, "the input", source.shape()));
  detail::for_each_axis(op, "input's size", extents, extents, 1);
  if (grid.rank() < 2 || grid.extent(0) != source.extent(0) || grid.extent(-1) != extents.size()) {
    detail::fail<ShapeError>("{}: the grid has shape {}, but an input of shape {} needs ({}, ..., {})", op,
                             grid.shape(), source.shape(), source.extent(0), extents.size());
  }
  const Shape shape = source.shape().part(0, 2).joined(grid.shape().part(1, grid.rank() - 1));
  const auto kernel = [&](const TensorSpan<element_t<A>, space_t<A>>& result) {
    detail::run_grid_sample(op, source, grid, result, options);
  };
  return detail::produce_images(op, out, shape, detail::InPlace::never, kernel, source,
                                {detail::checked_input(source), detail::checked_input(grid)});
}

/// The points to which matrices of shape `(batch, 2, 3)` or `(batch, 3, 4)` take each place of an image of that size,
/// as `grid_sample` reads them.
template <DenseOperand A, Destination Out = NewResult>
auto affine_grid(const A& matrices, const PerAxis& size, bool align_corners = false, const Out& out = {}) {
  using T = element_t<A>;
  using S = space_t<A>;
  static_assert(detail::layers_take<T>());
  static_assert(detail::HostAccessible<S>, "affine_grid runs on the host: copy with to<Host>");
  constexpr const char* op = "affine_grid";
  const auto& source = detail::const_span(matrices);
  const std::int64_t rank = source.rank() == 3 ? source.extent(1) : 0;
  if (rank < 2 || rank > 3 || source.extent(2) != rank + 1)
    detail::fail<ShapeError>("{}: the matrices have shape {}, not (batch, 2, 3) or (batch, 3, 4)", op, source.shape());
  if (size.empty()) detail::fail<ShapeError>("{}: the size is missing", op);
  const Shape extents = detail::for_each_axis(op, "size", size, detail::repeated(1, rank), 0);
  const Shape shape = Shape{source.extent(0)}.joined(extents).joined({rank});
  const auto kernel = [&](const TensorSpan<T, S>& result) {
    const detail::Readable<T, S> factors(op, source, true);
    detail::write_through(op, result, true, [&]<class Computed>(const TensorSpan<Computed, S>& grid) {
      (rank == 2 ? detail::fill_affine_grid<2, Computed>
                 : detail::fill_affine_grid<3, Computed>)(op, factors.span().data(), grid.data(), shape, align_corners);
    });
  };
  return detail::produce<T, S>(op, out, shape, detail::InPlace::never, kernel, source);
}

}  // namespace nn::inline TENSPAN_BUILD
}  // namespace tenspan
