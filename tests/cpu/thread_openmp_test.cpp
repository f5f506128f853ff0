#include <atomic>

#include "core/checks.hpp"
#include "tenspan/cpu/threads/openmp.hpp"
#include "tenspan/cpu/threads/parallel.hpp"

namespace core_tests {
namespace {

#if defined(_OPENMP)

class OpenMp : public testing::Test {
 protected:
  void SetUp() override { omp_set_num_threads(3); }
  void TearDown() override { ts::set_executor(before_); }

 private:
  std::shared_ptr<ts::Executor> before_ = ts::set_executor(std::make_shared<ts::OpenMpExecutor>());
};

TEST_F(OpenMp, RunsEveryIndexOnceOnItsThreads) {
  std::vector<int> team_sizes(100);
  ts::parallel_for(100, 1,
                   [&](std::int64_t index, std::int64_t /*end*/) { team_sizes[index] += omp_get_num_threads(); });
  EXPECT_EQ(ts::num_threads(), 3);
  EXPECT_EQ(team_sizes, std::vector<int>(100, 3));
}

TEST_F(OpenMp, PassesAnExceptionOn) {
  EXPECT_THROW(ts::parallel_for(9, 1, [](std::int64_t, std::int64_t) { throw std::logic_error("stop"); }),
               std::logic_error);
}

TEST_F(OpenMp, IsSerialInsideAUsersParallelRegion) {
  std::atomic<int> levels{0};
#pragma omp parallel
  ts::parallel_for(10, 1, [&](std::int64_t, std::int64_t) { levels += omp_get_level(); });
  EXPECT_EQ(levels, 30);
}

#else

TEST(OpenMp, IsUnavailable) { GTEST_SKIP() << "built without OpenMP: it was not found, or this build cannot use it"; }

#endif

}  // namespace
}  // namespace core_tests
