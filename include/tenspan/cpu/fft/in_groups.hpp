#pragma once

// A batch of lines, one in each lane.

#include <cstdint>
#include <memory>

#include "tenspan/cpu/fft/batch.hpp"
#include "tenspan/cpu/fft/group_plan.hpp"
#include "tenspan/cpu/fft/plan_cache.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class T>
class GroupTransform {
 public:
  explicit GroupTransform(const FourierBatch<T>& batch)
      : batch_(batch),
        loops_(chosen<FourierLoops<T>>()),
        plan_(cached_plan<GroupPlan<T>>(batch.job.op, batch.complex_length())),
        turns_(batch.is_paired() ? cached_plan<PairTurns<T>>(batch.job.op, batch.complex_length()) : nullptr),
        passes_(plan_->passes()) {}

  void run() const {
    const std::int64_t pitch = passes_.length + (turns_ != nullptr ? 1 : 0);
    const std::int64_t groups = batch_.is_contiguous() && pitch > 64 ? 1 : groups_together<T>(pitch, loops_.lanes);
    batch_.run(groups * loops_.lanes, groups * pitch * 2 * loops_.lanes,
               [&](const FourierLines<T>& target, const FourierLines<const T>& source, T* memory) {
                 const FourierGroups<T> points{memory, divide_up(target.count, loops_.lanes), pitch};
                 read(points, source);
                 transform_and_write(target, points);
               });
  }

 private:
  template <class U>
  static FourierLines<U> as_pairs(const FourierLines<U>& lines) {
    return {lines.data, lines.count, lines.spacing, 2 * lines.step, lines.step};
  }

  void read(const FourierGroups<T>& points, const FourierLines<const T>& source) const {
    if (!batch_.job.has_real_target())
      return loops_.gather(points, turns_ != nullptr ? as_pairs(source) : source, passes_.length, batch_.sign());
    loops_.gather(points, source, batch_.job.length() / 2 + 1, batch_.sign());
    if (turns_ != nullptr) return loops_.unpair_groups(points, nullptr, passes_.length, turns_->data());
    for (std::int64_t group = 0; group < points.count; ++group)
      mirror_spectrum(points.data + group * points.pitch * 2 * loops_.lanes, passes_.length, loops_.lanes);
  }

  void transform_and_write(const FourierLines<T>& target, const FourierGroups<T>& points) const {
    if (!batch_.job.has_real_source())
      return loops_.transform_into(turns_ != nullptr ? as_pairs(target) : target, points, passes_, batch_.factors());
    loops_.transform(points, passes_);
    if (turns_ != nullptr) loops_.unpair_groups(points, passes_.places, passes_.length, turns_->data());
    loops_.scatter(target, points, passes_.places, batch_.job.length() / 2 + 1, batch_.factors());
  }

  const FourierBatch<T>& batch_;
  const FourierLoops<T>& loops_;
  std::shared_ptr<const GroupPlan<T>> plan_;
  std::shared_ptr<const PairTurns<T>> turns_;
  FourierPasses<T> passes_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
