#pragma once

// The CPU's Fourier transform.

#include <cstdint>

#include "tenspan/cpu/fft/by_lines.hpp"
#include "tenspan/cpu/fft/in_groups.hpp"

namespace tenspan::detail {

template <class T>
struct FourierDriver {
  static constexpr Builds builds = plain_loops<T>;
  void (*run)(const FourierJob<T>& job);
};

inline namespace TENSPAN_BUILD {

/// A line in each lane needs fewer shuffles, but enough lines, and for contiguous ones room in the level 2 cache. A
/// line with short columns stays in the level 1 cache, which is better still.
template <class T>
bool goes_in_groups(const FourierBatch<T>& batch) {
  const std::int64_t lanes = chosen<FourierLoops<T>>().lanes;
  const std::int64_t length = batch.complex_length();
  if (length > INT32_MAX || !Radices(length).are_enough()) return false;
  if (length <= 32) return true;
  const std::int64_t lines = batch.neighbours();
  if (length <= 256 || !batch.is_contiguous()) return 2 * lines >= lanes;
  const std::int64_t group_bytes = 2 * length * lanes * static_cast<std::int64_t>(sizeof(T));
  if ((length >= 1024 || group_bytes >= 64 << 10) && has_short_columns(length, lanes)) return false;
  return 4 * lines >= 3 * round_up(lines, lanes) && group_bytes <= 256 << 10;
}

template <class T>
void run_fourier(const FourierJob<T>& job) {
  const FourierBatch<T> batch(job);
  goes_in_groups(batch) ? GroupTransform<T>(batch).run() : LineTransform<T>(batch).run();
}

template <class T>
constexpr FourierDriver<T> fill(Target /*target*/, FourierDriver<T> /*entry*/) {
  return {&run_fourier<T>};
}

template <class T>
void fourier_kernel(Cpu /*backend*/, const FourierJob<T>& job) {
  if constexpr (TENSPAN_HOST_PASS) chosen<FourierDriver<T>>().run(job);
}

}  // namespace TENSPAN_BUILD

}  // namespace tenspan::detail
