#pragma once

// Non-maximum suppression. Scores are taken in bands, from the highest, so that only those that are reached get sorted.
// Each candidate is held against the kept boxes, a register of them at a time.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "tenspan/cpu/copy/strided.hpp"
#include "tenspan/cpu/memory/workspace.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/cpu/vision/lanes.hpp"

namespace tenspan {
namespace nn {

/// The settings of `non_max_suppression`.
struct SuppressionOptions {
  /// A box is dropped if its intersection with a kept one, over their union, is more than this.
  double iou_threshold = 0.5;
  /// If given, only boxes with a higher score count.
  std::optional<double> score_threshold = {};
  /// The most boxes to keep, for each class of each image.
  std::int64_t limit = INT64_MAX;
  /// Whether a box is its centre and then its size, and not two opposite corners.
  bool centered = false;
};

}  // namespace nn

namespace detail {

template <class T>
struct ScoredBox {
  T score;
  std::int64_t index;
};

/// A box, or `widest_lanes` of them if `Part` is an array.
template <class Part>
struct BoxSides {
  Part left;
  Part top;
  Part right;
  Part bottom;
  Part area;
};

template <class T>
using BoxBlock = BoxSides<T[static_cast<std::size_t>(widest_lanes<T>)]>;

template <class T>
struct SuppressionLoops {
  static constexpr Builds builds = hot_loops<T>;
  /// Lists the scores that reach `least` but not `past`, and gives their number.
  std::int64_t (*list_band)(const T* scores, std::int64_t count, T least, T past, ScoredBox<T>* found);
  /// The last block is filled up with boxes of no size.
  bool (*overlaps_any)(const BoxSides<T>& box, const BoxBlock<T>* blocks, std::int64_t count, T threshold);
};

}  // namespace detail
}  // namespace tenspan

#define TENSPAN_HOT_LOOPS "tenspan/cpu/vision/suppression.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// One class of one image.
template <class T>
class Suppression {
 public:
  Suppression(const nn::SuppressionOptions& options, Strided<const T> boxes, ScoredBox<T>* band, BoxBlock<T>* blocks)
      : options_(options), boxes_(boxes), band_(band), blocks_(blocks) {}

  std::vector<std::int64_t> run(const T* scores, std::int64_t count) && {
    const auto threshold = static_cast<T>(options_.score_threshold.value_or(0));
    const T least = options_.score_threshold ? std::nextafter(threshold, infinity<T>) : -infinity<T>;
    if (options_.score_threshold && !(threshold < infinity<T>)) return {};
    T sample[sample_size];
    std::int64_t sampled = 0;
    for (std::int64_t at = 0; at < sample_size && count > 4 * sample_size; ++at) {
      sample[sampled] = scores[at * (count / sample_size)];
      sampled += sample[sampled] > least ? 1 : 0;
    }
    T past = not_a_number<T>;
    for (std::int64_t rank = 1, ordered = 0; rank < sampled && !is_full();
         ordered = std::exchange(rank, 3 * rank + 1)) {
      std::nth_element(sample + ordered, sample + rank, sample + sampled, std::greater<>());
      take_band(scores, count, sample[rank], past);
      past = sample[rank];
    }
    if (!is_full()) take_band(scores, count, least, past);
    return std::move(kept_);
  }

 private:
  /// The scores from which the bands' bounds are chosen.
  static constexpr std::int64_t sample_size = 64;

  [[nodiscard]] bool is_full() const { return std::ssize(kept_) == options_.limit; }

  void take_band(const T* scores, std::int64_t count, T least, T past) {
    const SuppressionLoops<T>& loops = chosen<SuppressionLoops<T>>();
    ScoredBox<T>* const end = band_ + loops.list_band(scores, count, least, past, band_);
    std::sort(band_, end, [](const ScoredBox<T>& a, const ScoredBox<T>& b) {
      return a.score > b.score || (a.score == b.score && a.index < b.index);
    });
    for (const ScoredBox<T>* next = band_; next != end && !is_full(); ++next) {
      const BoxSides<T> box = sides_of(next->index);
      if (!loops.overlaps_any(box, blocks_, std::ssize(kept_), static_cast<T>(options_.iou_threshold)))
        keep(box, next->index);
    }
  }

  [[nodiscard]] BoxSides<T> sides_of(std::int64_t index) const {
    const T x = *boxes_.at(index, 0), y = *boxes_.at(index, 1), u = *boxes_.at(index, 2), v = *boxes_.at(index, 3);
    BoxSides<T> box{std::min(x, u), std::min(y, v), std::max(x, u), std::max(y, v), 0};
    if (options_.centered) box = {x - u / 2, y - v / 2, x + u / 2, y + v / 2, 0};
    box.area = std::isnan(u + v) ? not_a_number<T> : (box.right - box.left) * (box.bottom - box.top);
    return box;
  }

  void keep(const BoxSides<T>& box, std::int64_t index) {
    BoxBlock<T>& block = blocks_[std::ssize(kept_) / widest_lanes<T>];
    const std::int64_t lane = std::ssize(kept_) % widest_lanes<T>;
    if (lane == 0) block = {};
    block.left[lane] = box.left;
    block.top[lane] = box.top;
    block.right[lane] = box.right;
    block.bottom[lane] = box.bottom;
    block.area[lane] = box.area;
    kept_.push_back(index);
  }

  const nn::SuppressionOptions& options_;
  Strided<const T> boxes_;
  ScoredBox<T>* band_;
  BoxBlock<T>* blocks_;
  std::vector<std::int64_t> kept_;
};

/// The kept boxes of each class of each image. The boxes are `(batch, count, 4)`, and the scores, which have elements,
/// `(batch, classes, count)`, with contiguous rows.
template <class T>
std::vector<std::vector<std::int64_t>> suppress_on_cpu(const char* op, const TensorSpan<const T>& boxes,
                                                       const TensorSpan<const T>& scores,
                                                       const nn::SuppressionOptions& options) {
  const std::int64_t classes = scores.extent(1);
  const std::int64_t count = scores.extent(2);
  const Partition partition(scores.extent(0) * classes, count);
  const Workspace<ScoredBox<T>> band(op, count, partition.members());
  const Workspace<BoxBlock<T>> blocks(op, divide_up(std::min(count, options.limit), widest_lanes<T>),
                                      partition.members());
  std::vector<std::vector<std::int64_t>> kept(static_cast<std::size_t>(scores.extent(0) * classes));
  partition.run([&](std::int64_t begin, std::int64_t end, std::int64_t member) {
    for (std::int64_t line = begin; line < end; ++line) {
      const Strided<const T> own{boxes.data() + line / classes * boxes.stride(0), boxes.stride(1), boxes.stride(2)};
      kept[static_cast<std::size_t>(line)] =
          Suppression<T>(options, own, band.data(member), blocks.data(member))
              .run(scores.data() + line / classes * scores.stride(0) + line % classes * scores.stride(1), count);
    }
  });
  return kept;
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
