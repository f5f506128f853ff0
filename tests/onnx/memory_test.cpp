#include <algorithm>
#include <memory>
#include <mutex>

#include "onnx/models.hpp"

namespace tenspan_test {
namespace {

using namespace encoded;

constexpr std::int64_t longest = 800;

/// y = (x * transpose(x) + ones) @ x, where a plan keeps the matrix of ones as a constant.
const std::string pairwise = input("x", {-1, 1}) + node("Transpose", {"x"}, {"row"}) +
                             node("Mul", {"x", "row"}, {"pairs"}) + node("Shape", {"pairs"}, {"shape"}) +
                             node("ConstantOfShape", {"shape"}, {"zeros"}) + node("Exp", {"zeros"}, {"ones"}) +
                             node("Add", {"pairs", "ones"}, {"scores"}) + node("MatMul", {"scores", "x"}, {"y"}) +
                             output("y");

/// Passes requests on to the pool, and notes the most bytes that were in use or kept there at once.
class PeakWatch : public ts::HostAllocator {
 public:
  ts::Memory allocate(std::size_t bytes) override {
    const ts::Memory block = ts::detail::allocate_pooled(bytes);
    const std::scoped_lock lock(mutex_);
    in_use_ += bytes;
    peak = std::max(peak, in_use_ + ts::pool_statistics().cached_bytes);
    return ts::Memory::foreign(block.data(), bytes, [this, block] {
      const std::scoped_lock release_lock(mutex_);
      in_use_ -= block.size();
    });
  }

  std::size_t peak = 0;

 private:
  std::mutex mutex_;
  std::size_t in_use_ = 0;
};

void expect_right_run(ts::onnx::Session& session, std::int64_t length) {
  const Tensor<const float> x = make<float>({1, 1}, {2}).broadcast_to({length, 1});
  const Tensor<const float> y = session.run({{"x", x}}).at("y").as<const float>();
  EXPECT_EQ(std::ranges::count(y, static_cast<float>(10 * length)), length);
}

std::size_t peak_bytes(const std::vector<std::int64_t>& lengths) {
  ts::trim_pool();
  const auto watch = std::make_shared<PeakWatch>();
  ts::set_host_allocator(watch);
  {
    ts::onnx::Session session(model_of(pairwise));
    for (const std::int64_t length : lengths) expect_right_run(session, length);
  }
  ts::set_host_allocator(nullptr);
  return watch->peak;
}

TEST(OnnxMemory, VaryingLengthsNeedLittleMoreThanTheLongest) {
  std::vector<std::int64_t> lengths;
  for (std::int64_t step = 0; step < 12; ++step) lengths.insert(lengths.end(), {longest - 37 * step, longest});
  for (std::int64_t length = 300; length <= longest; length += 50) lengths.push_back(length);
  EXPECT_LE(peak_bytes(lengths), peak_bytes({longest, longest}) * 3 / 2);
}

TEST(OnnxMemory, ATraceOfASmallerBatchTakesItsStatesFromTheBlock) {
  const auto watch = std::make_shared<PeakWatch>();
  ts::onnx::Session session(model_of(input("x", {1, -1, 1}) + weight("w", {1, 4, 1}, {1, 1, 1, 1}) +
                                     node("LSTM", {"x", "w", "w"}, {"all", "y", "cell"}) + output("y")));
  session.run({{"x", ts::ones<float>({1, 50'000, 1})}});
  const Tensor<float> x = ts::ones<float>({1, 20'000, 1});
  const Tensor<float> y = ts::zeros_like(x);
  ts::trim_pool();
  ts::set_host_allocator(watch);
  session.run({{"x", x}}, {{"y", y}});
  ts::set_host_allocator(nullptr);
  EXPECT_LT(watch->peak, y.size() * sizeof(float));
  EXPECT_NEAR(y(0, 19'999, 0), 0.369606, 1e-5);
}

TEST(OnnxMemory, PlansThatShareABlockAreRepeatedWithoutTracing) {
  ts::onnx::Session session(model_of(pairwise), {.profile = true});
  for (const std::int64_t length : {20, 90, 50}) expect_right_run(session, length);
  session.take_profile();
  for (const std::int64_t length : {90, 20, 50, 20}) expect_right_run(session, length);
  EXPECT_EQ(types_that_ran(session), (std::vector<std::string>{"Add", "MatMul", "Mul"}));
}

}  // namespace
}  // namespace tenspan_test
