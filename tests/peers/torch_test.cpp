#include "tenspan/interop/torch.hpp"

#include <ATen/ops/zeros.h>

#include <mutex>
#include <set>
#include <thread>

#include "core/checks.hpp"
#include "tenspan/cpu/threads/parallel.hpp"

namespace core_tests {
namespace {

TEST(Torch, SharesItsElementsWhicheverSideGoesFirst) {
  for (const bool theirs_first : {true, false}) {
    std::int64_t values[6] = {0, 1, 2, 3, 4, 5};
    int releases = 0;
    at::Tensor theirs = at::from_blob(values, {2, 3}, [&](void*) { ++releases; }, at::kLong).t().slice(0, 1);
    auto ours = ts::from_torch(theirs).as<std::int64_t>();
    EXPECT_EQ(ours.data(), theirs.data_ptr());
    theirs.mul_(2);
    ours.at(0, 0) = 1;
    EXPECT_EQ(elements(ours), (Integers{1, 8, 4, 10}));
    EXPECT_EQ(theirs.sum().item<std::int64_t>(), 23);
    if (theirs_first) theirs.reset();
    if (!theirs_first) ours = {};
    EXPECT_EQ(releases, 0);
    theirs.reset();
    ours = {};
    EXPECT_EQ(releases, 1);
  }
}

TEST(Torch, KeepsOurElementsAlive) {
  auto ours = numbered({2, 3});
  const ts::Memory memory = ours.memory();
  at::Tensor theirs = ts::to_torch(ours.transpose());
  theirs.select(0, 2).fill_(9);
  EXPECT_EQ(elements(ours), (Integers{0, 1, 9, 3, 4, 9}));
  ours = {};
  EXPECT_EQ(memory.use_count(), 2);
  theirs.reset();
  EXPECT_EQ(memory.use_count(), 1);
}

TEST(Torch, CannotMoveElementsThatWeHold) {
  at::Tensor theirs = at::arange(4);
  const auto ours = ts::from_torch(theirs).as<std::int64_t>();
  EXPECT_THROW(theirs.resize_({1000}), c10::Error);
  theirs.set_(at::arange(2));
  EXPECT_EQ(elements(ours), (Integers{0, 1, 2, 3}));
}

TEST(Torch, AgreesOnEveryElementType) {
  for (int index = 0; index <= static_cast<int>(ts::DType::complex128); ++index) {
    ts::visit_dtype(static_cast<ts::DType>(index), []<class T>(std::type_identity<T>) {
      const at::Tensor theirs = ts::to_torch(ts::adopt(std::array<T, 1>{T(1)}));
      EXPECT_EQ(theirs.element_size(), sizeof(T));
      EXPECT_EQ(theirs.is_signed(), !std::is_unsigned_v<T>);
      EXPECT_EQ(theirs.to(at::kComplexDouble).item<c10::complex<double>>(), 1.0);
      EXPECT_EQ(ts::from_torch(theirs).dtype(), ts::dtype_of<T>);
    });
  }
  EXPECT_EQ(ts::to_torch(ts::from_torch(at::zeros({0, 3}))).size(1), 3);
}

TEST(Torch, RefusesWhatTheOtherCannotDescribe) {
  const auto a = numbered({3});
  EXPECT_TRUE(refuses<ts::ValueError>([&] { return ts::to_torch(a.flip()); }, "negative"));
  EXPECT_TRUE(refuses<ts::ValueError>([&] { return ts::to_torch(a.broadcast_to({2, 3})); }, "read-only"));
  EXPECT_TRUE(refuses<ts::ValueError>([] { return ts::from_torch({}); }, "undefined"));
  EXPECT_TRUE(
      refuses<ts::ValueError>([] { return ts::from_torch(at::zeros({2}, at::kComplexFloat).conj()); }, "resolve_conj"));
  EXPECT_TRUE(refuses<ts::TypeError>([] { return ts::from_torch(at::zeros({2}).to_sparse()); }, "Sparse"));
  EXPECT_TRUE(refuses<ts::TypeError>([] { return ts::from_torch(at::zeros({2}, at::kMeta)); }, "CPU"));
  EXPECT_TRUE(refuses<ts::TypeError>([] { return ts::from_torch(at::zeros({2}, at::kFloat8_e5m2)); }, "Float8"));
}

TEST(Torch, LendsItsThreads) {
  at::set_num_threads(2);
  ts::set_executor(std::make_shared<ts::TorchExecutor>());
  std::mutex mutex;
  std::set<std::thread::id> threads;
  Integers visits(2);
  ts::TorchExecutor().run(2, [&](std::int64_t index) {
    const std::scoped_lock lock(mutex);
    visits[index] += at::in_parallel_region() ? 1 : 100;
    threads.insert(std::this_thread::get_id());
  });
  EXPECT_EQ(visits, (Integers{1, 1}));
  EXPECT_EQ(threads.size(), 2);
  std::atomic<std::int64_t> covered = 0;
  ts::parallel_for(1000, 1, [&](std::int64_t begin, std::int64_t end) { covered += end - begin; });
  EXPECT_EQ(covered, 1000);
  EXPECT_EQ(ts::num_threads(), 2);
}

}  // namespace
}  // namespace core_tests
