// The CPU's plans: their bounds, and their use by several threads.

#include <thread>

#include "support/check.hpp"
#include "tenspan/fft.hpp"

namespace tenspan_test {
namespace {

TEST(FourierPlans, TakeAPrimeWhoseSquaresPassThirtyTwoBits) {
  const auto impulse = ts::zeros<float>({65'539});
  impulse(50'000) = 1;
  EXPECT_LT(std::abs(ts::fft::fft(impulse)(1) - std::complex(0.0809927F, 0.9967147F)), 2e-6F);
}

TEST(FourierPlans, AreDroppedInTheOrderOfTheirLastUse) {
  using Cache = ts::detail::PlanCache;
  Cache cache;
  const auto keep = [&](int64_t length, int64_t bytes) {
    cache.keep({&cache, length, bytes, std::make_shared<int>()});
  };
  keep(1, Cache::most_bytes / 2);
  keep(2, Cache::most_bytes / 2);
  EXPECT_NE(cache.find(&cache, 1), nullptr);
  keep(3, 1);
  keep(4, Cache::most_bytes + 1);
  EXPECT_EQ(cache.bytes(), Cache::most_bytes / 2 + 1);
  EXPECT_EQ(cache.find(&cache, 2), nullptr);
  for (int64_t length = 5; length < 500; ++length) keep(length, 1);
  EXPECT_EQ(cache.bytes(), int64_t{Cache::most_plans});
}

TEST(FourierPlans, ServeThreadsThatPushEachOthersOut) {
  const auto transform_all = [](int64_t first) {
    for (int64_t length = first; length < first + 90; ++length)
      EXPECT_NEAR(ts::fft::rfft(ts::ones<float>({length}))(0).real(), static_cast<float>(length), 1e-3F);
  };
  const std::jthread one(transform_all, 1);
  const std::jthread other(transform_all, 40);
  transform_all(80);
}

TEST(FourierPlans, GiveTheSameOnAnyNumberOfThreads) {
  const auto signal = ts::sin(ts::square(ts::arange<float>(0, 300, 1.0 / 512)));
  const auto before = ts::set_executor(nullptr);
  std::vector<std::vector<std::complex<float>>> results;
  for (const int threads : {1, 3}) {
    ts::set_num_threads(threads);
    results.push_back(ts::to_vector(ts::fft::rfft(signal)));
    results.push_back(ts::to_vector(ts::fft::rfft2(signal.view({300, 512}))));
  }
  ts::set_executor(before);
  EXPECT_TRUE(results[0] == results[2] && results[1] == results[3]);
}

}  // namespace
}  // namespace tenspan_test
