// What threads and memory do as a process starts, forks and ends.

#if !defined(_WIN32)
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <atomic>
#include <cstdlib>
#include <functional>
#include <thread>

#include "core/checks.hpp"
#include "cpu/latch.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/ops/arithmetic.hpp"

namespace core_tests {
namespace {

bool doubles_correctly() {
  const auto doubled = ts::multiply(numbered({1 << 18}), 2);
  return doubled(1) == 2 && doubled.at(-1) == (1 << 19) - 2;
}

/// Returns only if two threads run at once.
bool runs_two_threads() {
  Latch started(2);
  std::atomic<int> correct{0};
  ts::parallel_for(2, 1, [&](std::int64_t /*begin*/, std::int64_t /*end*/) {
    started.arrive_and_wait();
    correct += doubles_correctly() ? 1 : 0;
  });
  return correct == 2;
}

class ThreadsInAProcess : public testing::Test {
 protected:
  void SetUp() override { ts::set_num_threads(2); }
  void TearDown() override { ts::set_executor(before_); }

 private:
  std::shared_ptr<ts::Executor> before_ = ts::set_executor(nullptr);
};

[[noreturn]] void exit_with_live_tensors() {
  static ts::Tensor<std::int64_t> survivor;
  std::atexit([] {
    if (doubles_correctly() && survivor(3) == 6) std::fputs("computed at exit", stderr);
  });
  survivor = ts::multiply(numbered({1 << 18}), 2);
  std::exit(0);
}

TEST_F(ThreadsInAProcess, TensorsAndWorkersMayOutliveMain) {
  if (std::getenv("TENSPAN_TEST_EMULATED") != nullptr) GTEST_SKIP() << "an emulated program cannot start itself again";
  ASSERT_TRUE(runs_two_threads());
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exit_with_live_tensors(), testing::ExitedWithCode(0), "computed at exit");
}

TEST_F(ThreadsInAProcess, AThreadThatEndsGivesUpItsShelfAndItsCount) {
  const std::int64_t before = ts::pool_statistics().live_blocks;
  // More than there are shelves.
  for (int round = 0; round < 600; ++round) {
    std::thread([] {
      static_cast<void>(ts::multiply(numbered({3}), 2));
      EXPECT_NE(ts::detail::Shelf::of_this_thread(), nullptr);
      EXPECT_NE(ts::detail::LiveBlocks::spares(), nullptr);
    }).join();
  }
  EXPECT_EQ(ts::pool_statistics().live_blocks, before);
}

#if !defined(_WIN32)

/// Whether `check` holds in a forked child. An alarm turns a hang into a failure.
bool holds_in_a_child(const std::function<bool()>& check) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

class ThreadsAfterFork : public ThreadsInAProcess {
 protected:
  void SetUp() override {
    if (std::getenv("TENSPAN_TEST_EMULATED") != nullptr) GTEST_SKIP() << "qemu-user cannot start threads after a fork";
    ThreadsInAProcess::SetUp();
    ASSERT_TRUE(runs_two_threads());
  }
};

TEST_F(ThreadsAfterFork, AChildAndAGrandchildGetTheirOwnWorkers) {
  EXPECT_TRUE(holds_in_a_child([] { return runs_two_threads() && holds_in_a_child(runs_two_threads); }));
  EXPECT_TRUE(runs_two_threads());
}

TEST_F(ThreadsAfterFork, AChildMayReplaceThePool) {
  EXPECT_TRUE(holds_in_a_child([] { return ts::set_num_threads(3), runs_two_threads(); }));
}

TEST_F(ThreadsAfterFork, AChildComputesThoughThePoolWasBusy) {
  Latch started(3);
  Latch forked(1);
  const std::jthread other([&] {
    ts::parallel_for(2, 1, [&](std::int64_t /*begin*/, std::int64_t /*end*/) {
      started.count_down();
      forked.wait();
    });
  });
  started.arrive_and_wait();
  EXPECT_TRUE(holds_in_a_child(runs_two_threads));
  forked.count_down();
}

TEST_F(ThreadsAfterFork, AChildInheritsNoHeldLock) {
  const std::jthread other([](const std::stop_token& stop) {
    while (!stop.stop_requested()) EXPECT_GE(ts::pool_statistics().live_blocks + ts::num_threads(), 2);
  });
  for (int round = 0; round < 10; ++round) ASSERT_TRUE(holds_in_a_child(doubles_correctly));
}

std::int64_t default_threads_with(const char* setting) {
  setenv("TENSPAN_NUM_THREADS", setting, 1);
  ts::set_executor(nullptr);
  return ts::num_threads();
}

TEST_F(ThreadsInAProcess, TheEnvironmentSetsTheDefaultCount) {
  EXPECT_TRUE(holds_in_a_child([] { return default_threads_with("5") == 5; }));
  for (const char* ignored : {"", "0", "-2", "many"}) {
    EXPECT_TRUE(holds_in_a_child([&] { return default_threads_with(ignored) == ts::detail::available_cores(); }));
  }
}

#if TENSPAN_LINUX
TEST_F(ThreadsInAProcess, TheDefaultCountHonoursTheAffinityMask) {
  EXPECT_TRUE(holds_in_a_child([] {
    cpu_set_t mask;
    CPU_ZERO(&mask);
    CPU_SET(sched_getcpu(), &mask);
    return sched_setaffinity(0, sizeof(mask), &mask) == 0 && default_threads_with("") == 1;
  }));
}
#endif

#endif

}  // namespace
}  // namespace core_tests
