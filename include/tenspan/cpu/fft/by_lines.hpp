#pragma once

// A batch of lines, one after another. A line that is not contiguous and complex goes through a copy that is.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>

#include "tenspan/cpu/fft/batch.hpp"
#include "tenspan/cpu/fft/line_plan.hpp"
#include "tenspan/cpu/fft/plan_cache.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class T>
class LineTransform {
 public:
  explicit LineTransform(const FourierBatch<T>& batch)
      : batch_(batch),
        job_(batch.job),
        length_(batch.complex_length()),
        plan_(cached_plan<LinePlan<T>>(job_.op, length_)),
        turns_(batch.is_paired() ? cached_plan<PairTurns<T>>(job_.op, length_) : nullptr) {}

  void run() const {
    const bool is_direct = batch_.is_contiguous() && (turns_ != nullptr || !job_.is_real());
    const std::int64_t together = std::min(lines_together(is_direct), batch_.neighbours());
    batch_.run(together, is_direct ? 0 : together * copy_size(),
               [&](const FourierLines<T>& target, const FourierLines<const T>& source, T* memory) {
                 is_direct ? transform_each(target, source) : transform_copies(target, source, memory);
               });
  }

 private:
  using Room = typename LinePlan<T>::Room;

  /// Short lines share a room. Their copies use a whole cache line of neighbouring columns at each visit.
  [[nodiscard]] std::int64_t lines_together(bool is_direct) const {
    return std::clamp<std::int64_t>((1 << 14) / length_, 1, is_direct ? 64 : 8);
  }

  [[nodiscard]] std::int64_t copy_size() const { return round_up(2 * length_ + 2, 16); }

  template <class U>
  FourierLines<U> packed(U* memory, std::int64_t count, bool is_real) const {
    const std::int64_t parts = is_real && turns_ != nullptr ? 1 : 2;
    return {memory, count, copy_size(), parts, parts - 1, parts == 2};
  }

  static void copy_lines(const FourierLines<T> target, const FourierLines<const T> source, std::int64_t length) {
    for (std::int64_t index = 0; index < length; ++index) {
      for (std::int64_t line = 0; line < source.count; ++line) {
        const T* const from = source.data + line * source.spacing + index * source.step;
        T* const to = target.data + line * target.spacing + index * target.step;
        if (target.is_complex && source.is_complex) {
          std::memcpy(to, from, 2 * sizeof(T));
        } else {
          to[0] = from[0];
          if (target.is_complex) to[1] = 0;
        }
      }
    }
  }

  void transform_copies(const FourierLines<T>& target, const FourierLines<const T>& source, T* memory) const {
    const FourierLines<T> copies = packed(memory, source.count, job_.has_real_source());
    const FourierLines<const T> results = packed<const T>(memory, source.count, job_.has_real_target());
    copy_lines(copies, source, job_.source_layout.shape()[job_.axis]);
    transform_each(copies, results);
    copy_lines(target, results, job_.target_layout.shape()[job_.axis]);
  }

  /// The target may be the source.
  void transform_each(const FourierLines<T>& target, const FourierLines<const T>& source) const {
    const Room room(job_.op, *plan_);
    for (std::int64_t line = 0; line < source.count; ++line)
      transform(room, target.data + line * target.spacing, source.data + line * source.spacing);
  }

  void transform(const Room& room, T* target, const T* source) const {
    if (turns_ != nullptr)
      return job_.has_real_source() ? from_pairs(room, target, source) : to_pairs(room, target, source);
    if (job_.has_real_target()) mirror_spectrum(target, length_, 1);
    plan_->run(room, target, source, batch_.sign(), batch_.factors());
  }

  void from_pairs(const Room& room, T* spectrum, const T* pairs) const {
    plan_->run(room, spectrum, pairs, 1, batch_.factors());
    chosen<FourierLoops<T>>().unpair_line(spectrum, spectrum, length_, turns_->data(), 1);
    spectrum[2 * length_] = 2 * (spectrum[0] - spectrum[1]);
    spectrum[0] = 2 * (spectrum[0] + spectrum[1]);
    spectrum[1] = spectrum[2 * length_ + 1] = 0;
  }

  void to_pairs(const Room& room, T* pairs, const T* spectrum) const {
    chosen<FourierLoops<T>>().unpair_line(pairs, spectrum, length_, turns_->data(), -1);
    pairs[1] = spectrum[2 * length_] - spectrum[0];
    pairs[0] = spectrum[2 * length_] + spectrum[0];
    plan_->run(room, pairs, pairs, 1, batch_.factors());
  }

  const FourierBatch<T>& batch_;
  const FourierJob<T>& job_;
  std::int64_t length_;
  std::shared_ptr<const LinePlan<T>> plan_;
  std::shared_ptr<const PairTurns<T>> turns_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
