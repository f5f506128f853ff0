#include <thread>

#include "support/check.hpp"
#include "tenspan/autodiff.hpp"

namespace tenspan_test {
namespace {

TEST(Threads, DifferentiateAtOnceWithSharedWeights) {
  const ts::Variable<double> weights(ts::tensor<double>({2}, {1, 2}));
  const ts::Variable<double> shared = weights * weights;
  std::vector<std::vector<double>> found(4);
  std::vector<std::thread> threads;
  threads.reserve(found.size());
  for (std::size_t number = 0; number < found.size(); ++number) {
    threads.emplace_back([&, number] {
      const auto own = ts::zeros<double>({2});
      for (int turn = 0; turn < 200; ++turn) {
        ts::copy(static_cast<double>(number), ts::into(own));
        const auto loss = ts::sum(weights * own + shared);
        found[number] = ts::to_vector(ts::backward(loss, {.keep_graph = true})[weights]);
        EXPECT_TRUE(ts::backward(ts::sum(weights * own)).contains(weights));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (std::size_t number = 0; number < found.size(); ++number)
    EXPECT_EQ(found[number], (std::vector{static_cast<double>(number + 2), static_cast<double>(number + 4)}));
}

}  // namespace
}  // namespace tenspan_test
