#include <atomic>
#include <functional>
#include <thread>

#include "core/checks.hpp"
#include "tenspan/ops/create.hpp"

namespace core_tests {
namespace {

struct Counting : ts::HostAllocator {
  ts::Memory allocate(std::size_t bytes) override {
    void* block = ::operator new(bytes, std::align_val_t{64});
    ++*live;
    return ts::Memory::foreign(block, bytes, [block, count = live] {
      ::operator delete(block, std::align_val_t{64});
      --*count;
    });
  }

  std::shared_ptr<std::atomic<int>> live = std::make_shared<std::atomic<int>>(0);
};

struct Scripted : ts::HostAllocator {
  explicit Scripted(std::function<ts::Memory()> script) : answer(std::move(script)) {}
  ts::Memory allocate(std::size_t /*bytes*/) override { return answer(); }

  std::function<ts::Memory()> answer;
};

class HostAllocator : public testing::Test {
 protected:
  void TearDown() override { ts::set_host_allocator(nullptr); }

  static testing::AssertionResult allocation_fails_with(std::function<ts::Memory()> answer) {
    ts::set_host_allocator(std::make_shared<Scripted>(std::move(answer)));
    return refuses<ts::AllocationError>([] { return ts::empty<double>({4}); }, "empty: ");
  }
};

TEST_F(HostAllocator, ServesLaterAllocationsAndReturnsTheOneBefore) {
  const auto allocator = std::make_shared<Counting>();
  auto earlier = ts::empty<float>({3});
  EXPECT_EQ(ts::set_host_allocator(allocator), nullptr);
  auto later = ts::empty<float>({3});
  earlier = {};
  EXPECT_EQ(*allocator->live, 1);
  EXPECT_EQ(ts::set_host_allocator(nullptr), allocator);
  EXPECT_TRUE(ts::empty<float>({3}).memory().is_exclusive());
  later = {};
  EXPECT_EQ(*allocator->live, 0);
}

TEST_F(HostAllocator, EveryWayOfFailingIsAnAllocationError) {
  alignas(16) std::byte room[64];
  int released = 0;
  const auto release = [&] { ++released; };
  EXPECT_TRUE(allocation_fails_with([] { return ts::Memory(); }));
  EXPECT_TRUE(allocation_fails_with([]() -> ts::Memory { throw std::bad_alloc(); }));
  EXPECT_TRUE(allocation_fails_with([&] { return ts::Memory::foreign(nullptr, 32, release); }));
  EXPECT_TRUE(allocation_fails_with([&] { return ts::Memory::foreign(room, 31, release); }));
  EXPECT_TRUE(allocation_fails_with([&] { return ts::Memory::foreign(room + 4, 32, release); }));
  EXPECT_EQ(released, 3);
}

TEST_F(HostAllocator, MayGiveNoBlockForNoElements) {
  ts::set_host_allocator(std::make_shared<Scripted>([] { return ts::Memory(); }));
  EXPECT_EQ(ts::empty<float>({2, 0}).shape(), ts::Shape(2, 0));
}

TEST_F(HostAllocator, CanBeReplacedWhileOtherThreadsAllocate) {
  const auto live = std::make_shared<std::atomic<int>>(0);
  const auto allocate_often = [] {
    for (int round = 0; round < 3000; ++round) ts::empty<int>({16})(15) = round;
  };
  {
    const std::jthread threads[] = {std::jthread(allocate_often), std::jthread(allocate_often)};
    for (int round = 0; round < 3000; ++round) {
      auto allocator = std::make_shared<Counting>();
      allocator->live = live;
      ts::set_host_allocator(round % 3 == 0 ? nullptr : std::move(allocator));
    }
  }
  EXPECT_EQ(*live, 0);
}

TEST_F(HostAllocator, IsNeverAskedForASizeThatOverflows) {
  int calls = 0;
  ts::set_host_allocator(std::make_shared<Scripted>([&] { return ++calls, ts::Memory(); }));
  constexpr std::int64_t large = std::int64_t{1} << 32;
  for (const ts::Shape& shape : {ts::Shape{large, large}, ts::Shape{large, large / 8}, ts::Shape{large, 0, large},
                                 ts::Shape{SIZE_MAX}, ts::Shape{-1}, ts::Shape{-2, -2}}) {
    EXPECT_TRUE(refuses<ts::ShapeError>([&] { return ts::empty<double>(shape); }, to_string(shape)));
  }
  EXPECT_EQ(calls, 0);
}

TEST_F(HostAllocator, ThePoolsFailureNamesTheOp) {
  EXPECT_TRUE(refuses<ts::AllocationError>([] { return ts::empty<float>({1 << 29, 1 << 29}); }, "empty: "));
}

}  // namespace
}  // namespace core_tests
