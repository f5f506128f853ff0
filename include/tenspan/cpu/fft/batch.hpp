#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "tenspan/core/fourier_job.hpp"
#include "tenspan/core/loop_plan.hpp"
#include "tenspan/cpu/fft/loops.hpp"
#include "tenspan/cpu/memory/workspace.hpp"
#include "tenspan/cpu/threads/parallel.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Completes the spectra of real lines of odd length, which lie one in each lane.
template <class T>
void mirror_spectrum(T* points, std::int64_t length, std::int64_t lanes) {
  std::fill_n(points + lanes, lanes, T(0));
  for (std::int64_t index = 1; 2 * index < length; ++index) {
    const T* const low = points + 2 * index * lanes;
    T* const high = points + 2 * (length - index) * lanes;
    for (std::int64_t lane = 0; lane < lanes; ++lane) {
      high[lane] = low[lane];
      high[lanes + lane] = -low[lanes + lane];
    }
  }
}

/// The lines of a job. Neighbours along one axis of the batch can share a group.
template <class T>
class FourierBatch {
 public:
  /// Gets some neighbouring lines of the target and of the source, and working memory.
  using Work = FunctionRef<void(const FourierLines<T>&, const FourierLines<const T>&, T*)>;

  explicit FourierBatch(const FourierJob<T>& given)
      : job(given),
        plan_(plan_loop(job.target_layout.shape().with(job.axis, 1), {&job.target_layout, &job.source_layout})) {
    for (int axis = 1; axis < plan_.rank && neighbours() < chosen<FourierLoops<T>>().lanes; ++axis) {
      if (plan_.axes[axis].extent > neighbours()) std::swap(plan_.axes[0], plan_.axes[axis]);
    }
  }

  [[nodiscard]] std::int64_t neighbours() const { return plan_.axes[0].extent; }

  /// A real line of even length is transformed as a complex one, of its pairs.
  [[nodiscard]] bool is_paired() const { return job.is_real() && job.length() % 2 == 0; }
  [[nodiscard]] std::int64_t complex_length() const { return is_paired() ? job.length() / 2 : job.length(); }

  [[nodiscard]] bool is_contiguous() const {
    return job.source_layout.strides()[job.axis] == 1 && job.target_layout.strides()[job.axis] == 1;
  }

  /// What the source's imaginary parts are multiplied by, and what the results are.
  [[nodiscard]] T sign() const { return job.is_inverse() ? -1 : 1; }
  [[nodiscard]] PartFactors<T> factors() const {
    const T scale = is_paired() && job.has_real_source() ? job.scale / 2 : job.scale;
    return {scale, sign() * scale};
  }

  /// Shares the lines among threads, `width` at a time, with room for so many numbers.
  void run(std::int64_t width, std::int64_t room, Work work) const {
    const std::int64_t across = divide_up(neighbours(), width);
    const Partition partition(across * plan_.count_from(1), 4 * width * complex_length());
    const Workspace<T> memory(job.op, room, partition.members());
    partition.run([&](std::int64_t begin, std::int64_t end, std::int64_t member) {
      for (std::int64_t index = begin; index < end; ++index) {
        std::int64_t offsets[max_operands];
        plan_.locate(1, index / across, offsets);
        const std::int64_t first = index % across * width;
        const std::int64_t count = std::min(width, neighbours() - first);
        work(lines(job.target, 0, offsets, job.target_layout, job.has_real_target()).part(first, count),
             lines(job.source, 1, offsets, job.source_layout, job.has_real_source()).part(first, count),
             memory.data(member));
      }
    });
  }

  const FourierJob<T>& job;

 private:
  template <class U>
  FourierLines<U> lines(U* data, int operand, const std::int64_t* offsets, const Layout& layout, bool is_real) const {
    const std::int64_t parts = is_real ? 1 : 2;
    return {data + parts * offsets[operand],    neighbours(), parts * plan_.axes[0].strides[operand],
            parts * layout.strides()[job.axis], parts - 1,    !is_real};
  }

  LoopPlan plan_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
