#pragma once

// A batch of lines, one after another. A line that is not contiguous and complex goes through a copy that is.

#include <cstdint>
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
    batch_.run(1, is_direct ? 0 : 2 * length_ + 2,
               [&](const FourierLines<T>& target, const FourierLines<const T>& source, T* memory) {
                 if (is_direct) return transform(target.data, source.data);
                 copy_line(packed(memory, job_.has_real_source()), source, job_.source_layout.shape()[job_.axis]);
                 transform(memory, memory);
                 copy_line(target, packed<const T>(memory, job_.has_real_target()),
                           job_.target_layout.shape()[job_.axis]);
               });
  }

 private:
  template <class U>
  FourierLines<U> packed(U* memory, bool is_real) const {
    const std::int64_t parts = is_real && turns_ != nullptr ? 1 : 2;
    return {memory, 1, 0, parts, parts - 1, parts == 2};
  }

  static void copy_line(const FourierLines<T> target, const FourierLines<const T> source, std::int64_t count) {
    for (std::int64_t index = 0; index < count; ++index) {
      target.data[index * target.step] = source.data[index * source.step];
      if (target.is_complex)
        target.data[index * target.step + 1] = source.is_complex ? source.data[index * source.step + 1] : 0;
    }
  }

  /// The target may be the source.
  void transform(T* target, const T* source) const {
    if (turns_ != nullptr) return job_.has_real_source() ? from_pairs(target, source) : to_pairs(target, source);
    if (job_.has_real_target()) mirror_spectrum(target, length_, 1);
    plan_->run(job_.op, target, source, batch_.sign(), batch_.factors());
  }

  void from_pairs(T* spectrum, const T* pairs) const {
    plan_->run(job_.op, spectrum, pairs, 1, batch_.factors());
    chosen<FourierLoops<T>>().unpair_line(spectrum, spectrum, length_, turns_->data(), 1);
    spectrum[2 * length_] = 2 * (spectrum[0] - spectrum[1]);
    spectrum[0] = 2 * (spectrum[0] + spectrum[1]);
    spectrum[1] = spectrum[2 * length_ + 1] = 0;
  }

  void to_pairs(T* pairs, const T* spectrum) const {
    chosen<FourierLoops<T>>().unpair_line(pairs, spectrum, length_, turns_->data(), -1);
    pairs[1] = spectrum[2 * length_] - spectrum[0];
    pairs[0] = spectrum[2 * length_] + spectrum[0];
    plan_->run(job_.op, pairs, pairs, 1, batch_.factors());
  }

  const FourierBatch<T>& batch_;
  const FourierJob<T>& job_;
  std::int64_t length_;
  std::shared_ptr<const LinePlan<T>> plan_;
  std::shared_ptr<const PairTurns<T>> turns_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
