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

inline int forced = 0;
template <class T>
bool goes_in_groups(const FourierBatch<T>& batch) {
  const std::int64_t lanes = chosen<FourierLoops<T>>().lanes;
  const std::int64_t length = batch.complex_length();
  if (length > INT32_MAX || !Radices(length).are_enough()) return false;
  if (forced) return forced == 1;
  if (length <= 32) return true;
  if (2 * batch.neighbours() <= lanes) return false;
  return !batch.is_contiguous() || length <= 512;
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
