#pragma once

// The Fourier transform on a device. Lines that are not as cuFFT wants them go through a copy that is.

#include <complex>
#include <concepts>
#include <cstdint>

#include "tenspan/cuda/copy.hpp"
#include "tenspan/cuda/fft/cufft.hpp"
#include "tenspan/cuda/kernels/each.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {
namespace gpu {

template <class T>
struct ScaleValues {
  __device__ void operator()(std::int64_t index) const { values[index] *= factor; }

  T* values;
  T factor;
};

/// cuFFT leaves the result open unless the values that must be real are so.
template <class T>
struct MakeEndsReal {
  __device__ void operator()(std::int64_t line) const {
    T* const spectrum = spectra + line * 2 * (length / 2 + 1);
    spectrum[1] = 0;
    if (length % 2 == 0) spectrum[length + 1] = 0;
  }

  T* spectra;
  std::int64_t length;
};

/// One side of a job, with the transformed axis last.
template <class Element>
struct PackedLines {
  using T = real_t<Element>;

  PackedLines(const FourierJob<T>& job, const T* data, const Layout& layout, bool must_copy)
      : given(reinterpret_cast<Element*>(const_cast<T*>(data)), move_axis_layout(layout, job.axis, -1), job.device) {
    // Real values too must be aligned as complex ones are.
    const bool is_aligned = reinterpret_cast<std::uintptr_t>(data) % (2 * sizeof(T)) == 0;
    if (must_copy || !is_aligned || !given.is_contiguous()) room = {job.op, given.size(), job.device};
    packed = is_copy() ? room.span(given.shape()) : given;
  }

  [[nodiscard]] bool is_copy() const { return room.data() != nullptr; }
  [[nodiscard]] T* numbers() const { return reinterpret_cast<T*>(packed.data()); }

  TensorSpan<Element, Cuda> given;
  Scratch<Element> room;
  TensorSpan<Element, Cuda> packed;
};

template <class To, class From, class Backend, class T>
void transform_lines(Backend backend, const FourierJob<T>& job) {
  const PackedLines<From> source(job, job.source, job.source_layout, job.has_real_target());
  const PackedLines<To> target(job, job.target, job.target_layout, false);
  const std::int64_t lines = target.given.size() / target.given.extent(-1);
  if (source.is_copy()) copy_kernel(backend, source.packed, TensorSpan<const From, Cuda>(source.given));
  if (job.has_real_target())
    each_index_kernel(backend, job.device, lines, MakeEndsReal<T>{source.numbers(), job.length()});
  run_cufft(job, lines, target.numbers(), source.numbers());
  if (job.scale != 1)
    each_index_kernel(backend, job.device, target.given.size() * (Complex<To> ? 2 : 1),
                      ScaleValues<T>{target.numbers(), job.scale});
  if (target.is_copy()) copy_kernel(backend, target.given, TensorSpan<const To, Cuda>(target.packed));
}

}  // namespace gpu

template <std::derived_from<Gpu> Backend, class T>
void fourier_kernel(Backend backend, const FourierJob<T>& job) {
  if (job.has_real_source()) return gpu::transform_lines<std::complex<T>, T>(backend, job);
  if (job.has_real_target()) return gpu::transform_lines<T, std::complex<T>>(backend, job);
  gpu::transform_lines<std::complex<T>, std::complex<T>>(backend, job);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
