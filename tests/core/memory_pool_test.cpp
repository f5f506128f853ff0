#include <algorithm>
#include <cstring>
#include <functional>
#include <thread>
#include <vector>

#include "core/checks.hpp"
#include "tenspan/core/pool.hpp"
#include "tenspan/cpu/memory/workspace.hpp"

namespace core_tests {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

class Pool : public testing::Test {
 protected:
  void SetUp() override { ts::trim_pool(); }
  void TearDown() override {
    EXPECT_EQ(ts::pool_statistics().live_blocks, before.live_blocks);
    ts::set_pool_limit(before.limit_bytes);
    ts::trim_pool();
  }

  static void allocate_then_free(int count, std::size_t bytes) {
    std::vector<ts::Memory> blocks(count);
    for (ts::Memory& block : blocks) block = ts::Host::allocate(bytes);
  }

  const ts::PoolStatistics before = ts::pool_statistics();
};

class CachingPool : public Pool {
 protected:
  void SetUp() override {
    if (TENSPAN_ADDRESS_SANITIZER != 0) GTEST_SKIP() << "the pool steps aside under AddressSanitizer";
    Pool::SetUp();
  }
};

TEST_F(Pool, EverySizeIsAlignedAndWritable) {
  for (std::size_t power = 1; power <= 8 * mebibyte; power *= 2) {
    for (const std::size_t bytes : {power - 1, power, power + 1, power + power / 3}) {
      const ts::Memory memory = ts::Host::allocate(bytes);
      ASSERT_EQ(memory.size(), bytes);
      ASSERT_EQ(reinterpret_cast<std::uintptr_t>(memory.data()) % ts::host_alignment, 0U);
      std::memset(memory.data(), 0xff, bytes);
      ASSERT_EQ(memory.use_count(), 1);
      ASSERT_EQ(ts::pool_statistics().live_blocks, before.live_blocks + 1);
    }
  }
}

TEST_F(Pool, KeepsAFreedBlockExceptUnderAddressSanitizer) {
  EXPECT_EQ(before.limit_bytes, 256 * mebibyte);
  allocate_then_free(1, mebibyte);
  EXPECT_EQ(ts::pool_statistics().cached_blocks, TENSPAN_ADDRESS_SANITIZER != 0 ? 0 : 1);
}

TEST_F(CachingPool, ServesANearSizeFromAFreedBlock) {
  const void* address = ts::Host::allocate(mebibyte - 100).data();
  EXPECT_EQ(ts::pool_statistics().cached_bytes, mebibyte);
  const ts::Memory again = ts::Host::allocate(mebibyte);
  const ts::PoolStatistics after = ts::pool_statistics();
  EXPECT_EQ(again.data(), address);
  EXPECT_EQ(after.hits, before.hits + 1);
  EXPECT_EQ(after.misses, before.misses + 1);
  EXPECT_EQ(after.cached_bytes, 0U);
}

TEST_F(CachingPool, NeverServesALargerRequestFromASmallerBlock) {
  const void* address = ts::Host::allocate(mebibyte).data();
  EXPECT_NE(ts::Host::allocate(mebibyte + 1).data(), address);
}

TEST_F(CachingPool, StaysWithinItsLimit) {
  ts::set_pool_limit(3 * mebibyte + 1);
  allocate_then_free(10, mebibyte);
  EXPECT_EQ(ts::pool_statistics().cached_bytes, 3 * mebibyte);
  allocate_then_free(1, 4 * mebibyte);
  EXPECT_EQ(ts::pool_statistics().cached_bytes, 3 * mebibyte);
  ts::set_pool_limit(mebibyte);
  EXPECT_EQ(ts::pool_statistics().cached_blocks, 1);
  ts::set_pool_limit(0);
  allocate_then_free(1, mebibyte);
  EXPECT_EQ(ts::pool_statistics().cached_blocks, 0);
}

TEST_F(CachingPool, KeepsABoundedNumberOfBlocks) {
  allocate_then_free(1000, mebibyte / 16);
  const ts::PoolStatistics after = ts::pool_statistics();
  EXPECT_GT(after.cached_blocks, 0);
  EXPECT_LT(after.cached_blocks, 1000);
  EXPECT_EQ(after.cached_bytes, after.cached_blocks * mebibyte / 16);
}

TEST_F(CachingPool, TrimsTheOldestFirst) {
  allocate_then_free(1, mebibyte);
  allocate_then_free(1, 2 * mebibyte);
  ts::trim_pool(2 * mebibyte);
  EXPECT_EQ(ts::pool_statistics().cached_bytes, 2 * mebibyte);
  ts::trim_pool();
  EXPECT_EQ(ts::pool_statistics().cached_blocks, 0);
}

TEST_F(CachingPool, LetsExpiredBlocksServeOrMakeWay) {
  allocate_then_free(4, mebibyte);
  ts::detail::expire_pooled_blocks();
  allocate_then_free(1, mebibyte);
  EXPECT_EQ(ts::pool_statistics().hits, before.hits + 1);
  allocate_then_free(6, mebibyte / 2);
  EXPECT_EQ(ts::pool_statistics().cached_bytes, 4 * mebibyte);
  allocate_then_free(1, 2 * mebibyte);
  EXPECT_EQ(ts::pool_statistics().cached_bytes, 6 * mebibyte);
}

/// Whether the calling thread has its first working block at hand.
bool keeps_a_workspace() {
  ts::detail::Shelf& shelf = *ts::detail::Shelf::of_this_thread();
  void* const block = shelf.take(0);
  shelf.put(0, block);
  return block != nullptr;
}

TEST_F(CachingPool, GivesWayWithEveryThreadsWorkspacesBeforeAnAllocationFails) {
  const auto workspace = [](std::int64_t bytes) { return ts::detail::Workspace<char>("test", bytes).data(); };
  struct Starved : ts::HostAllocator {
    ts::Memory allocate(std::size_t bytes) override {
      if (ts::pool_statistics().cached_bytes > 0) throw std::bad_alloc();
      return ts::detail::allocate_pooled(bytes);
    }
  };
  const std::function<void()> requests[] = {
      [] { EXPECT_THROW(ts::Host::allocate(std::size_t{1} << 60), ts::AllocationError); },
      [&] { EXPECT_THROW(workspace(std::int64_t{1} << 60), ts::AllocationError); },
      [] {
        ts::set_host_allocator(std::make_shared<Starved>());
        EXPECT_NO_THROW(ts::Host::allocate(100));
        ts::set_host_allocator(nullptr);
      }};
  for (const auto& request : requests) {
    allocate_then_free(1, mebibyte);
    workspace(mebibyte);
    ASSERT_TRUE(keeps_a_workspace());
    std::thread(request).join();
    EXPECT_EQ(ts::pool_statistics().cached_bytes, 0U);
    EXPECT_FALSE(keeps_a_workspace());
  }
}

TEST_F(Pool, NeverTrimsAWorkspaceThatIsInUse) {
  const std::jthread trimmer([](const std::stop_token& stop) {
    while (!stop.stop_requested()) ts::trim_pool();
  });
  for (int round = 0; round < 2000; ++round) {
    const ts::detail::Workspace<int> outer("test", 100 + round % 7 * 100);
    std::fill_n(outer.data(), 100, round);
    const ts::detail::Workspace<int> inner("test", 100);
    std::fill_n(inner.data(), 100, -1);
    ASSERT_EQ(std::count(outer.data(), outer.data() + 100, round), 100);
  }
}

TEST_F(Pool, NeverGivesOneBlockToTwoThreads) {
  ts::set_pool_limit(mebibyte);
  std::vector<ts::Memory> leftovers(6);
  std::vector<std::jthread> threads;
  threads.reserve(6);
  for (unsigned char mark = 0; mark < 6; ++mark) {
    threads.emplace_back([mark, &kept = leftovers[mark]] {
      for (int round = 0; round < 300; ++round) {
        kept = ts::Host::allocate(std::size_t{8192} << (round % 5));
        auto* bytes = static_cast<unsigned char*>(kept.data());
        std::memset(bytes, mark, kept.size());
        if (round % 50 == mark) ts::trim_pool();
        ASSERT_LE(ts::pool_statistics().cached_bytes, mebibyte);
        ASSERT_TRUE(bytes[0] == mark && bytes[kept.size() - 1] == mark);
      }
    });
  }
  threads.clear();
  EXPECT_EQ(ts::pool_statistics().live_blocks, before.live_blocks + 6);
}

TEST_F(Pool, ImpossibleSizesThrow) {
  for (const std::size_t bytes : {std::size_t{1} << 60, SIZE_MAX / 2, SIZE_MAX - 63, SIZE_MAX}) {
    EXPECT_TRUE(refuses<ts::AllocationError>([&] { return ts::Host::allocate(bytes); }, std::to_string(bytes)));
  }
}

}  // namespace
}  // namespace core_tests
