// What is asked of cuFFT, and what becomes of its failures.

#include "cuda/simulated/process.hpp"
#include "tenspan/fft/transform.hpp"

namespace tenspan_test {
namespace {

TEST(Cufft, SharesPlansAmongStreamsAndDropsThemOnlyWhenIdle) {
  std::vector<Tensor<std::complex<float>>> spectra;
  const Stream streams[2];
  for (int64_t step = 0; step < 80; ++step) {
    const StreamScope scope(streams[step % 2]);
    spectra.push_back(ts::fft::rfft(ts::ones<float, Space>({1 + step / 2}), {.norm = ts::fft::Norm::forward}));
  }
  ts::cuda::synchronize(0);
  for (const auto& spectrum : spectra) EXPECT_TRUE(holds(spectrum.slice(0), {}, {1}, {2}));
}

TEST(Cufft, NamesTheCallThatFailedAndRecovers) {
  int64_t length = 50;
  for (const char* call : {"cufftCreate", "cufftSetAutoAllocation", "cufftMakePlanMany64", "cufftSetStream",
                           "cufftSetWorkArea", "cufftExecR2C"}) {
    const auto signal = ts::ones<float, Space>({++length});
    const simulation::FailureScope scope({.call = call});
    EXPECT_ERROR(DeviceError, ts::fft::rfft(signal), "cuFFT", call);
    EXPECT_TRUE(holds(ts::fft::rfft(signal).slice(0), {}, {static_cast<Real>(length)}, {2}));
  }
}

TEST(Cufft, TriesAgainForAPlanWhenMemoryRanOut) {
  const auto signal = ts::ones<float, Space>({61});
  const simulation::FailureScope scope({.call = "cufftMakePlanMany64", .fft_status = CUFFT_ALLOC_FAILED});
  EXPECT_TRUE(holds(ts::fft::rfft(signal).slice(0), {}, {61}, {2}));
  EXPECT_EQ(scope.failed_call(), "cufftMakePlanMany64");
}

}  // namespace
}  // namespace tenspan_test
