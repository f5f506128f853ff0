// cuFFT's entry points, for lines with no gaps and a work area of the caller's. The sums are taken term by term.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <map>
#include <numbers>
#include <vector>

#include "dense.hpp"
#include "queue.hpp"

using namespace simulation;
using namespace simulation::detail;

namespace {

constexpr std::size_t work_area_bytes = 1000;

struct Plan {
  int device;
  bool allocates = true;
  cufftType type = CUFFT_C2C;
  long long length = 0;
  long long lines = 0;
  cudaStream_t stream = nullptr;
  void* work = nullptr;
  Point last_use = {};
};

struct Plans {
  std::map<cufftHandle, Plan> live;
  cufftHandle last = 0;
};

template <class Body>
cufftResult fft_call(const char* name, Body body) {
  return library_call<cufftResult>(name, &Failure::fft_status, CUFFT_INTERNAL_ERROR, body);
}

Plan& plan_of(cufftHandle handle) {
  const auto found = the<Plans>().live.find(handle);
  require(found != the<Plans>().live.end(), CUFFT_INVALID_PLAN, "the plan was destroyed, or never made");
  return found->second;
}

using Values = std::vector<std::complex<double>>;

Values sums_of(const Values& values, int direction) {
  const std::size_t length = values.size();
  Values roots(length);
  for (std::size_t power = 0; power < length; ++power)
    roots[power] =
        std::polar(1.0, direction * 2 * std::numbers::pi * static_cast<double>(power) / static_cast<double>(length));
  Values sums(length);
  for (std::size_t frequency = 0; frequency < length; ++frequency) {
    for (std::size_t index = 0; index < length; ++index)
      sums[frequency] += values[index] * roots[index * frequency % length];
  }
  return sums;
}

/// A line's whole signal or spectrum. The real library may overwrite half a spectrum, so this does.
template <class From>
Values read_line(From* source, std::size_t count, std::size_t length, bool is_half) {
  Values values(source, source + count);
  if (!is_half) return values;
  if (values[0].imag() != 0 || (length % 2 == 0 && values.back().imag() != 0))
    fault("cuFFT: the spectrum is not Hermitian");
  while (values.size() < length) values.push_back(std::conj(values[length - values.size()]));
  std::fill_n(source, count, From(NAN));
  return values;
}

template <class From, class To>
void transform(const Plan& plan, From* source, To* target, int direction) {
  const auto length = static_cast<std::size_t>(plan.length);
  const std::size_t source_count = std::is_floating_point_v<To> ? length / 2 + 1 : length;
  const std::size_t target_count = std::is_floating_point_v<From> ? length / 2 + 1 : length;
  std::memset(on_device(plan.work), 0xff, work_area_bytes);
  for (long long line = 0; line < plan.lines; ++line, source += source_count) {
    const Values sums = sums_of(read_line(source, source_count, length, std::is_floating_point_v<To>), direction);
    for (std::size_t index = 0; index < target_count; ++index) {
      if constexpr (std::is_floating_point_v<To>) {
        *target++ = static_cast<To>(sums[index].real());
      } else {
        *target++ = static_cast<To>(sums[index]);
      }
    }
  }
}

template <class From, class To>
cufftResult queued(const char* name, cufftHandle handle, cufftType type, void* input, void* output, int direction) {
  return fft_call(name, [&] {
    Plan& plan = plan_of(handle);
    const auto addresses = reinterpret_cast<std::uintptr_t>(input) | reinterpret_cast<std::uintptr_t>(output);
    require(plan.type == type && plan.lines > 0 && plan.work != nullptr, CUFFT_INVALID_PLAN,
            "the plan is of another type, or has no work area");
    require(addresses % std::max(sizeof(From), sizeof(To)) == 0, CUFFT_INVALID_VALUE,
            "the data is not aligned as complex values");
    require(input != output || sizeof(From) == sizeof(To), CUFFT_INVALID_VALUE, "real lines in place need padding");
    require(plan.device == current_device, CUFFT_EXEC_FAILED, "the plan's device is not current");
    plan.last_use = enqueue(resolve(plan.stream, CUFFT_EXEC_FAILED), name, [=] {
      transform(plan, on_device(static_cast<From*>(input)), on_device(static_cast<To*>(output)), direction);
    });
  });
}

using Single = std::complex<float>;
using Double = std::complex<double>;

}  // namespace

cufftResult cufftCreate(cufftHandle* plan) {
  return fft_call(__func__, [&] { the<Plans>().live.emplace(*plan = ++the<Plans>().last, Plan{current_device}); });
}

cufftResult cufftDestroy(cufftHandle plan) {
  return fft_call(__func__, [&] {
    if (!plan_of(plan).last_use.has_passed()) fault("cuFFT: a plan was destroyed before its work was done");
    the<Plans>().live.erase(plan);
  });
}

cufftResult cufftSetAutoAllocation(cufftHandle plan, int allocates) {
  return fft_call(__func__, [&] { plan_of(plan).allocates = allocates != 0; });
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is CUDA's
cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long* lengths, long long* input_extents,
                                long long /*input_stride*/, long long /*input_distance*/, long long* output_extents,
                                long long /*output_stride*/, long long /*output_distance*/, cufftType type,
                                long long batch, std::size_t* work_bytes) {
  return fft_call(__func__, [&] {
    Plan& made = plan_of(plan);
    require(rank == 1 && input_extents == nullptr && output_extents == nullptr && !made.allocates, CUFFT_INVALID_VALUE,
            "this is not simulated");
    require(*lengths > 0 && batch > 0, CUFFT_INVALID_SIZE, "a size is not positive");
    made.type = type;
    made.length = *lengths;
    made.lines = batch;
    *work_bytes = work_area_bytes;
  });
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
  return fft_call(__func__, [&] { plan_of(plan).stream = stream; });
}

cufftResult cufftSetWorkArea(cufftHandle plan, void* work) {
  return fft_call(__func__, [&] { plan_of(plan).work = work; });
}

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* input, cufftComplex* output, int direction) {
  return queued<Single, Single>(__func__, plan, CUFFT_C2C, input, output, direction);
}

cufftResult cufftExecR2C(cufftHandle plan, float* input, cufftComplex* output) {
  return queued<float, Single>(__func__, plan, CUFFT_R2C, input, output, CUFFT_FORWARD);
}

cufftResult cufftExecC2R(cufftHandle plan, cufftComplex* input, float* output) {
  return queued<Single, float>(__func__, plan, CUFFT_C2R, input, output, CUFFT_INVERSE);
}

cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleComplex* output, int direction) {
  return queued<Double, Double>(__func__, plan, CUFFT_Z2Z, input, output, direction);
}

cufftResult cufftExecD2Z(cufftHandle plan, double* input, cufftDoubleComplex* output) {
  return queued<double, Double>(__func__, plan, CUFFT_D2Z, input, output, CUFFT_FORWARD);
}

cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* input, double* output) {
  return queued<Double, double>(__func__, plan, CUFFT_Z2D, input, output, CUFFT_INVERSE);
}
