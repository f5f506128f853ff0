#include "tenspan/core/memory.hpp"

#include <atomic>
#include <memory>
#include <thread>
#include <vector>

#include "core/checks.hpp"

namespace core_tests {
namespace {

static_assert(std::is_nothrow_copy_constructible_v<ts::Memory> && std::is_nothrow_move_assignable_v<ts::Memory>);

class Memory : public testing::Test {
 protected:
  ts::Memory make(int device = 0) {
    return ts::Memory::foreign(values, sizeof(values), [this] { ++released; }, device);
  }

  int values[8]{};
  std::atomic<int> released{0};
};

TEST_F(Memory, StartsWithNoBlock) {
  const ts::Memory memory;
  EXPECT_FALSE(memory);
  EXPECT_EQ(memory.data(), nullptr);
  EXPECT_EQ(memory.size(), 0U);
  EXPECT_EQ(memory.use_count(), 0);
  EXPECT_FALSE(memory.is_exclusive());
}

TEST_F(Memory, DescribesAForeignBlock) {
  const ts::Memory memory = make(3);
  EXPECT_EQ(memory.data(), values);
  EXPECT_EQ(memory.size(), sizeof(values));
  EXPECT_EQ(memory.device(), 3);
}

TEST_F(Memory, CountsCopiesButNotMoves) {
  ts::Memory first = make();
  ts::Memory second = first;
  EXPECT_EQ(first.use_count(), 2);
  ts::Memory third = std::move(second);
  EXPECT_EQ(first.use_count(), 2);
  first = {};
  EXPECT_EQ(third.use_count(), 1);
  EXPECT_EQ(released, 0);
  third = {};
  EXPECT_EQ(released, 1);
}

TEST_F(Memory, AssignmentReleasesOnlyTheOldBlock) {
  ts::Memory memory = make();
  ts::Memory& same = memory;
  memory = same;
  memory = std::move(same);
  EXPECT_EQ(released, 0);
  EXPECT_EQ(memory.use_count(), 1);
  memory = make();
  EXPECT_EQ(released, 1);
}

TEST_F(Memory, ReleasesABlockOfNoBytes) {
  ts::Memory::foreign(nullptr, 0, [&] { ++released; });
  EXPECT_EQ(released, 1);
}

TEST_F(Memory, DestroysAMoveOnlyCallbackAfterCallingIt) {
  auto token = std::make_shared<int>(5);
  const std::weak_ptr<int> watcher = token;
  ts::Memory::foreign(values, 1,
                      [this, kept = std::move(token), extra = std::make_unique<int>(2)] { released = *kept + *extra; });
  EXPECT_EQ(released, 7);
  EXPECT_TRUE(watcher.expired());
}

TEST_F(Memory, ACallbackMayDropAndAllocateOtherMemory) {
  ts::Memory::foreign(values, 1,
                      [inner = make(), large = ts::Host::allocate(1 << 20)] { ts::Host::allocate(1 << 20); });
  EXPECT_EQ(released, 1);
}

TEST_F(Memory, OnlyTheLibrarysUnsharedBlocksAreExclusive) {
  EXPECT_FALSE(make().is_exclusive());
  for (const std::size_t bytes : {16U, 1U << 20}) {
    const ts::Memory memory = ts::Host::allocate(bytes);
    EXPECT_FALSE(ts::Memory(memory).is_exclusive());
    EXPECT_TRUE(memory.is_exclusive());
  }
}

TEST_F(Memory, TheLastThreadReleasesOnceAndSeesEveryWrite) {
  for (int round = 1; round <= 100; ++round) {
    int total = 0;
    std::vector<std::jthread> threads;
    ts::Memory memory = ts::Memory::foreign(values, sizeof(values), [&] {
      total = std::accumulate(std::begin(values), std::end(values), 0);
      ++released;
    });
    for (int& value : values) {
      threads.emplace_back([memory, &value, round] {
        const std::vector<ts::Memory> copies(200, memory);
        value = round;
      });
    }
    memory = {};
    threads.clear();
    ASSERT_EQ(released, round);
    ASSERT_EQ(total, 8 * round);
  }
}

TEST_F(Memory, ManyThreadsMayViewOneTensor) {
  const auto tensor = ts::wrap(values, {2, 4}, [&] { ++released; });
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int thread = 0; thread < 8; ++thread) {
    threads.emplace_back([&, thread] {
      for (int round = 0; round < 2000; ++round) ++tensor.transpose().slice(thread / 2)(thread % 2);
    });
  }
  threads.clear();
  EXPECT_EQ(tensor.memory().use_count(), 1);
  EXPECT_EQ(elements(tensor), std::vector<int>(8, 2000));
  EXPECT_EQ(released, 0);
}

}  // namespace
}  // namespace core_tests
