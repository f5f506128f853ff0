#pragma once

// Whether views share bytes. Overlap is judged by address, since two wrappers can share one buffer, and exactly
// where that is cheap, since interleaved views (even and odd columns, say) are common and share nothing.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "tenspan/core/layout.hpp"

namespace tenspan::detail {

/// A view with its type erased.
struct RawView {
  const void* data;
  const Layout* layout;
  std::int64_t element_size;
};

/// The sums that can be made by taking each of a few steps up to a given number of times.
class StepSums {
 public:
  [[gnu::noinline]] void add(std::int64_t step, std::int64_t most) {
    if (step == 0 || most <= 0) return;
    int place = 0;
    while (place < count_ && terms_[place].step > step) ++place;
    if (place == count_ || terms_[place].step != step) {
      for (int later = count_++; later > place; --later) terms_[later] = terms_[later - 1];
      terms_[place] = {step, 0, 0, 0};
    }
    terms_[place].most += most;
  }

  /// Whether some sum lies in `[low, high]`. The problem is NP-hard, so a search that runs long answers yes.
  [[gnu::noinline]] bool may_reach(std::int64_t low, std::int64_t high) {
    terms_[count_] = {0, 0, 0, 0};
    for (int index = count_ - 1; index >= 0; --index) {
      Term& term = terms_[index];
      term.reach = terms_[index + 1].reach + term.step * term.most;
      term.divisor = common_divisor(terms_[index + 1].divisor, term.step);
    }
    return search(0, low, high);
  }

 private:
  /// `reach` and `divisor` are the largest sum and the greatest common divisor of this term and all after it.
  struct Term {
    std::int64_t step, most, reach, divisor;
  };

  [[gnu::noinline]] bool search(int index, std::int64_t low, std::int64_t high) {
    const Term& term = terms_[index];
    if (high < 0 || low > term.reach) return false;
    if (low <= 0 || --budget_ < 0) return true;
    if (high / term.divisor * term.divisor < low) return false;
    const std::int64_t fewest = divide_up(std::max<std::int64_t>(low - terms_[index + 1].reach, 0), term.step);
    for (std::int64_t times = std::min(term.most, high / term.step); times >= fewest; --times) {
      if (search(index + 1, low - times * term.step, high - times * term.step)) return true;
    }
    return false;
  }

  Term terms_[2 * max_rank + 1];
  int count_ = 0;
  int budget_ = 1 << 16;
};

/// The addresses of a view's lowest and highest elements.
struct AddressRange {
  std::int64_t lowest;
  std::int64_t highest;
};

TENSPAN_OUTLINED AddressRange address_range(const RawView& view) {
  const auto first = static_cast<std::int64_t>(reinterpret_cast<std::intptr_t>(view.data));
  if (view.layout->is_contiguous()) {
    return {first, first + std::max<std::int64_t>(view.layout->size() - 1, 0) * view.element_size};
  }
  AddressRange range{first, first};
  for (std::int64_t axis = 0; axis < view.layout->rank(); ++axis) {
    const std::int64_t reach = (view.layout->shape()[axis] - 1) * view.layout->strides()[axis] * view.element_size;
    (reach < 0 ? range.lowest : range.highest) += reach;
  }
  return range;
}

/// Whether two views may share a byte. It errs only towards yes, and only for contrived strides.
TENSPAN_OUTLINED bool may_overlap(const RawView& first, const RawView& second) {
  if (first.layout->size() == 0 || second.layout->size() == 0) return false;
  const AddressRange one = address_range(first);
  const AddressRange other = address_range(second);
  if (one.highest + first.element_size <= other.lowest || other.highest + second.element_size <= one.lowest) {
    return false;
  }

  // Walk up from the bottom of the first view and down from the top of the second: do the walks meet?
  StepSums sums;
  for (const RawView* view : {&first, &second}) {
    for (std::int64_t axis = 0; axis < view->layout->rank(); ++axis) {
      const std::int64_t extent = view->layout->shape()[axis];
      if (extent > 1) sums.add(std::abs(view->layout->strides()[axis]) * view->element_size, extent - 1);
    }
  }
  const std::int64_t gap = other.highest - one.lowest;
  return sums.may_reach(gap - first.element_size + 1, gap + second.element_size - 1);
}

/// Whether each axis steps past all that the finer ones reach, as in a transposed view of a whole tensor.
inline bool has_nested_axes(const Layout& layout) {
  for (std::int64_t axis = 0; axis < layout.rank(); ++axis) {
    if (layout.shape()[axis] < 2) continue;
    const std::int64_t step = std::abs(layout.strides()[axis]);
    std::int64_t reach = 0;
    for (std::int64_t other = 0; other < layout.rank(); ++other) {
      const std::int64_t other_step = std::abs(layout.strides()[other]);
      if (other != axis && other_step <= step) reach += other_step * (layout.shape()[other] - 1);
    }
    if (reach >= step) return false;
  }
  return true;
}

/// Whether two indices of a layout may name one element.
TENSPAN_SHARED bool may_overlap_itself(const Layout& layout) {
  if (layout.is_contiguous() || has_nested_axes(layout)) return false;
  // Two such indices first differ on some axis; the later axes, moved either way, must then undo that move.
  for (std::int64_t axis = 0; axis < layout.rank(); ++axis) {
    if (layout.shape()[axis] < 2) continue;
    StepSums sums;
    sums.add(std::abs(layout.strides()[axis]), layout.shape()[axis] - 2);
    std::int64_t target = -std::abs(layout.strides()[axis]);
    for (std::int64_t later = axis + 1; later < layout.rank(); ++later) {
      const std::int64_t steps = layout.shape()[later] - 1;
      if (steps == 0) continue;
      sums.add(std::abs(layout.strides()[later]), 2 * steps);
      target += std::abs(layout.strides()[later]) * steps;
    }
    if (sums.may_reach(target, target)) return true;
  }
  return false;
}

/// Whether `input`, broadcast to the output's shape, is that very view, element for element.
TENSPAN_SHARED bool same_elements(const RawView& output, const RawView& input) {
  const Layout& layout = *output.layout;
  if (output.data != input.data || output.element_size != input.element_size) return false;
  if (layout.size() != input.layout->size() || layout.rank() < input.layout->rank()) return false;
  for (std::int64_t axis = 0; axis < layout.rank(); ++axis) {
    if (layout.broadcast_stride(axis, layout.rank()) != input.layout->broadcast_stride(axis, layout.rank())) {
      return false;
    }
  }
  return true;
}

}  // namespace tenspan::detail
