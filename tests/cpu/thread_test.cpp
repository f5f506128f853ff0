#include <atomic>
#include <mutex>
#include <set>
#include <thread>

#include "core/checks.hpp"
#include "cpu/latch.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/ops/arithmetic.hpp"
#include "tenspan/ops/reduce.hpp"

namespace core_tests {
namespace {

using Ranges = std::multiset<std::pair<std::int64_t, std::int64_t>>;

Ranges ranges_for(std::int64_t count, std::int64_t grain) {
  std::mutex mutex;
  Ranges ranges;
  ts::parallel_for(count, grain, [&](std::int64_t begin, std::int64_t end) {
    const std::scoped_lock lock(mutex);
    ranges.emplace(begin, end);
  });
  return ranges;
}

/// Runs `body` on `count` threads at once, since no task can finish until all have begun.
void on_every_thread(std::int64_t count, const std::function<void()>& body) {
  Latch started(count);
  ts::parallel_for(count, 1, [&](std::int64_t /*begin*/, std::int64_t /*end*/) {
    started.arrive_and_wait();
    body();
  });
}

/// Large enough for ops to share out.
constexpr std::int64_t large = 1 << 18;

bool computes_correctly() {
  const auto values = numbered({large});
  return ts::sum(ts::add(values, values)).item() == large * (large - 1);
}

/// Starts a thread for each task, last first.
class SpawningExecutor final : public ts::Executor {
 public:
  [[nodiscard]] std::int64_t concurrency() const override { return 3; }

  void run(std::int64_t count, ts::FunctionRef<void(std::int64_t)> task) override {
    ++jobs;
    std::vector<std::jthread> threads;
    while (count > 0) threads.emplace_back(task, --count);
  }

  std::atomic<int> jobs{0};
};

class Threads : public testing::Test {
 protected:
  void SetUp() override { ts::set_num_threads(4); }
  void TearDown() override { ts::set_executor(before_); }

 private:
  std::shared_ptr<ts::Executor> before_ = ts::set_executor(nullptr);
};

TEST_F(Threads, RangesDoNotDependOnTheirNumber) {
  for (const std::int64_t threads : {1, 2, 7}) {
    ts::set_num_threads(threads);
    EXPECT_EQ(ts::num_threads(), threads);
    EXPECT_EQ(ranges_for(0, 1), Ranges());
    EXPECT_EQ(ranges_for(3, INT64_MAX), (Ranges{{0, 3}}));
    EXPECT_EQ(ranges_for(10, 3), (Ranges{{0, 3}, {3, 6}, {6, 9}, {9, 10}}));
    EXPECT_EQ(ranges_for(INT64_MAX, INT64_MAX - 1), (Ranges{{0, INT64_MAX - 1}, {INT64_MAX - 1, INT64_MAX}}));
  }
}

TEST_F(Threads, BadCountsAreRefused) {
  EXPECT_THROW(ranges_for(-1, 1), ts::ValueError);
  EXPECT_THROW(ranges_for(1, 0), ts::ValueError);
  EXPECT_THROW(ts::set_num_threads(0), ts::ValueError);
  EXPECT_THROW(ts::set_num_threads(INT64_MAX), ts::ValueError);
  EXPECT_EQ(ts::num_threads(), 4);
}

TEST_F(Threads, EveryIndexRunsOnceInManyShortJobs) {
  std::vector<int> visits(9);
  for (int job = 0; job < 3000; ++job) {
    ts::parallel_for(9, 1, [&](std::int64_t index, std::int64_t /*end*/) { ++visits[index]; });
  }
  EXPECT_EQ(visits, std::vector<int>(9, 3000));
}

TEST_F(Threads, NestedCallsStayOnTheirThread) {
  std::atomic<int> stayed{0};
  on_every_thread(4, [&] {
    const auto outer = std::this_thread::get_id();
    ts::parallel_for(50, 1, [&](std::int64_t, std::int64_t) { stayed += std::this_thread::get_id() == outer ? 1 : 0; });
    EXPECT_TRUE(computes_correctly());
  });
  EXPECT_EQ(stayed, 200);
}

TEST_F(Threads, ACallInsideASingleRangeMayStillUseThreads) {
  const auto executor = std::make_shared<SpawningExecutor>();
  ts::set_executor(executor);
  ts::parallel_for(1, 1, [](std::int64_t, std::int64_t) { EXPECT_EQ(ranges_for(8, 1).size(), 8U); });
  EXPECT_EQ(executor->jobs, 1);
}

TEST_F(Threads, AWorkersExceptionReachesTheCallerAndThePoolLivesOn) {
  struct Unrelated {};
  const auto caller = std::this_thread::get_id();
  const auto throw_in_workers = [&] {
    if (std::this_thread::get_id() != caller) throw Unrelated();
  };
  for (int round = 0; round < 20; ++round) ASSERT_THROW(on_every_thread(4, throw_in_workers), Unrelated);
  EXPECT_THROW(on_every_thread(4, [] { ranges_for(-1, 1); }), ts::ValueError);
  std::atomic<int> finished{0};
  on_every_thread(4, [&] { ++finished; });
  EXPECT_EQ(finished, 4);
}

TEST_F(Threads, TheSerialExecutorRunsInOrderAndStopsAtAnException) {
  ts::set_executor(std::make_shared<ts::SerialExecutor>());
  Integers visited;
  const auto visit = [&](std::int64_t index, std::int64_t /*end*/) {
    visited.push_back(index);
    if (index == 2) throw std::logic_error("stop");
  };
  EXPECT_THROW(ts::parallel_for(5, 1, visit), std::logic_error);
  EXPECT_EQ(visited, (Integers{0, 1, 2}));
}

TEST_F(Threads, AUsersExecutorGetsLargeOpsButNotSmallOnes) {
  const auto executor = std::make_shared<SpawningExecutor>();
  ts::set_executor(executor);
  EXPECT_EQ(ts::sum(numbered({100})).item(), 4950);
  EXPECT_EQ(executor->jobs, 0);
  EXPECT_TRUE(computes_correctly());
  EXPECT_GT(executor->jobs, 0);
  EXPECT_THROW(on_every_thread(3, [] { throw std::logic_error("stop"); }), std::logic_error);
  EXPECT_EQ(ts::set_executor(nullptr), executor);
}

TEST_F(Threads, ManyCallersShareThePoolWhileItIsReplaced) {
  std::atomic<int> correct{0};
  std::atomic<int> running{4};
  std::vector<std::jthread> callers(4);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (int round = 0; round < 5; ++round) correct += computes_correctly() && ranges_for(64, 1).size() == 64 ? 1 : 0;
      --running;
    });
  }
  for (int round = 0; running > 0; ++round) {
    ts::set_num_threads(1 + round % 4);
    EXPECT_EQ(ranges_for(8, 1).size(), 8U);
  }
  EXPECT_EQ(correct, 20);
}

TEST_F(Threads, ATaskMayReplaceThePoolThatRunsIt) {
  on_every_thread(4, [] { ts::set_num_threads(2); });
  EXPECT_EQ(ts::num_threads(), 2);
  EXPECT_TRUE(computes_correctly());
}

TEST_F(Threads, ATaskMayWaitForAnotherThreadThatComputes) {
  on_every_thread(4, [] { std::jthread([] { EXPECT_TRUE(computes_correctly()); }).join(); });
}

}  // namespace
}  // namespace core_tests
