// Each plan is made before the clock starts.

#include <mkl.h>

#include <memory>
#include <stdexcept>

#include "support/contender.hpp"

namespace bench {
namespace {

void check(MKL_LONG status) {
  if (status != DFTI_NO_ERROR) throw std::runtime_error(DftiErrorMessage(status));
}

Trial planned(const Problem& problem, DFTI_DESCRIPTOR_HANDLE handle) {
  const std::shared_ptr<DFTI_DESCRIPTOR> plan(handle, [](DFTI_DESCRIPTOR_HANDLE made) { DftiFreeDescriptor(&made); });
  check(DftiSetValue(handle, DFTI_PLACEMENT, DFTI_NOT_INPLACE));
  check(DftiCommitDescriptor(handle));
  return timed([plan, &problem] { DftiComputeForward(plan.get(), problem.inputs[0].data(), problem.output.data()); });
}

template <DFTI_CONFIG_VALUE Domain>
Trial of_lines(const Problem& problem) {
  const MKL_LONG length = problem.inputs[0].extent(1);
  DFTI_DESCRIPTOR_HANDLE handle = nullptr;
  check(DftiCreateDescriptor(&handle, DFTI_SINGLE, Domain, 1, length));
  check(DftiSetValue(handle, DFTI_NUMBER_OF_TRANSFORMS, problem.output.extent(0)));
  check(DftiSetValue(handle, DFTI_INPUT_DISTANCE, length));
  check(DftiSetValue(handle, DFTI_OUTPUT_DISTANCE, problem.output.extent(1)));
  check(DftiSetValue(handle, DFTI_CONJUGATE_EVEN_STORAGE, DFTI_COMPLEX_COMPLEX));
  return planned(problem, handle);
}

Trial of_image(const Problem& problem) {
  MKL_LONG lengths[] = {problem.output.extent(0), problem.output.extent(1)};
  DFTI_DESCRIPTOR_HANDLE handle = nullptr;
  check(DftiCreateDescriptor(&handle, DFTI_SINGLE, DFTI_COMPLEX, 2, lengths));
  return planned(problem, handle);
}

const Forms registration("MKL", {{"fft", of_lines<DFTI_COMPLEX>}, {"rfft", of_lines<DFTI_REAL>}, {"fft2", of_image}});

}  // namespace
}  // namespace bench
