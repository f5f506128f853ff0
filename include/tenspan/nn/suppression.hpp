#pragma once

#include <cstdint>
#include <vector>

#include "tenspan/cpu/vision/suppression.hpp"
#include "tenspan/nn/operands.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

inline void check_suppression(const char* op, const Shape& boxes, const Shape& scores,
                              const nn::SuppressionOptions& options) {
  if (scores.empty() || scores.size() > 3)
    fail<ShapeError>("{}: the scores have shape {}, not (count,), (classes, count) or (batch, classes, count)", op,
                     scores);
  const Shape wanted = scores.size() == 3 ? Shape{scores[0], scores[2], 4} : Shape{scores[scores.size() - 1], 4};
  if (boxes != wanted)
    fail<ShapeError>("{}: the boxes have shape {}, but scores of shape {} need {}", op, boxes, scores, wanted);
  if (!(options.iou_threshold >= 0 && options.iou_threshold <= 1))
    fail<ValueError>("{}: the iou_threshold is {}, not from 0 to 1", op, options.iou_threshold);
  if (options.limit < 0) fail<ValueError>("{}: the limit {} is negative", op, options.limit);
}

/// A row for each kept box, with the last `columns` of its image, its class and its own number.
inline void list_kept_boxes(const std::vector<std::vector<std::int64_t>>& kept, std::int64_t classes,
                            std::int64_t columns, std::int64_t* rows) {
  for (std::int64_t line = 0; line < std::ssize(kept); ++line) {
    for (const std::int64_t box : kept[static_cast<std::size_t>(line)]) {
      if (columns > 2) *rows++ = line / classes;
      if (columns > 1) *rows++ = line % classes;
      *rows++ = box;
    }
  }
}

}  // namespace detail::inline TENSPAN_BUILD

namespace nn::inline TENSPAN_BUILD {

/// Goes through boxes of shape `(count, 4)` from the highest score, and keeps each one that no kept one overlaps too
/// much. Of equal scores the earlier goes first, and a NaN is never kept.
///
/// Scores of shape `(count,)` give the kept boxes' numbers. `(classes, count)` gives rows of a class and a box, for
/// each class in turn. With a batch before the axes of both operands, each row starts with its image.
template <DenseOperand A>
Tensor<std::int64_t, Dense<space_t<A>>> non_max_suppression(const A& boxes, const detail::SpanLike<A>& scores,
                                                            const SuppressionOptions& options = {}) {
  using T = element_t<A>;
  using S = space_t<A>;
  static_assert(detail::layers_take<T>());
  static_assert(detail::HostAccessible<S>, "non_max_suppression runs on the host: copy with to<Host>");
  constexpr const char* op = "non_max_suppression";
  detail::check_suppression(op, boxes.shape(), scores.shape(), options);
  const auto& corners = detail::const_span(boxes);
  const TensorSpan<const T, S> all_boxes = corners.rank() == 3 ? corners : corners.unsqueeze(0);
  const TensorSpan<const T, S> all_scores = scores.unsqueeze(detail::axes_from(0, 3 - scores.rank()));
  std::vector<std::vector<std::int64_t>> kept;
  if (!scores.empty() && options.limit > 0) {
    const detail::Readable<T, S> read_boxes(op, all_boxes);
    const detail::Readable<T, S> read_scores(op, all_scores, all_scores.stride(2) != 1);
    kept = detail::suppress_on_cpu<detail::compute_t<T>>(op, detail::on_host(read_boxes.span()),
                                                         detail::on_host(read_scores.span()), options);
  }
  std::int64_t total = 0;
  for (const std::vector<std::int64_t>& line : kept) total += std::ssize(line);
  auto result = detail::allocate_tensor<std::int64_t, S>(
      op, scores.rank() == 1 ? Shape{total} : Shape{total, scores.rank()}, scores.device());
  detail::list_kept_boxes(kept, all_scores.extent(1), scores.rank(), result.data());
  return result;
}

}  // namespace nn::inline TENSPAN_BUILD
}  // namespace tenspan
