#include "tenspan/interop/conformance.hpp"

#include <thread>

#include "core/checks.hpp"
#include "tenspan/cpu/threads/parallel.hpp"

namespace core_tests {
namespace {

enum class Fault : std::uint8_t { none, too_short, misaligned, no_empty_block, wrong_error, one_buffer, one_thread };

template <Fault Planted>
struct Faulty {
  using backend = ts::Cpu;

  static ts::Memory allocate(std::size_t bytes) {
    if (bytes == 0 && Planted == Fault::no_empty_block) throw ts::AllocationError("nothing");
    if (bytes > (std::size_t{1} << 40) && Planted == Fault::wrong_error) throw std::length_error("too long");
    static const std::thread::id first_thread = std::this_thread::get_id();
    if (Planted == Fault::one_thread && std::this_thread::get_id() != first_thread) throw ts::Error("another thread");
    static const ts::Memory buffer = ts::Host::allocate(2 << 20);
    const ts::Memory block =
        Planted == Fault::one_buffer && bytes < buffer.size() ? buffer : ts::Host::allocate(bytes + 4);
    const auto* data = static_cast<const char*>(block.data()) + (Planted == Fault::misaligned ? 4 : 0);
    return ts::Memory::foreign(data, Planted == Fault::too_short ? bytes / 8 * 8 : bytes, [block] {});
  }
};

struct Plain {
  using backend = ts::Cpu;

  static ts::Memory allocate(std::size_t bytes) {
    void* block = ::operator new(bytes);
    return ts::Memory::foreign(block, bytes, [block] { ::operator delete(block); });
  }
};

testing::AssertionResult finds_only(const std::vector<std::string>& broken, std::string_view words) {
  if (broken.size() == 1 && broken[0].find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << testing::PrintToString(broken);
}

TEST(Conformance, PassesGoodSpaces) {
  EXPECT_EQ(ts::check_space<ts::Host>(), std::vector<std::string>());
  EXPECT_EQ(ts::check_space<Plain>(), std::vector<std::string>());
  EXPECT_EQ(ts::check_space<Faulty<Fault::none>>(), std::vector<std::string>());
}

TEST(Conformance, FindsEachFaultOfASpace) {
  EXPECT_TRUE(finds_only(ts::check_space<Faulty<Fault::too_short>>(), "at least the bytes"));
  EXPECT_TRUE(finds_only(ts::check_space<Faulty<Fault::misaligned>>(), "aligned"));
  EXPECT_TRUE(finds_only(ts::check_space<Faulty<Fault::no_empty_block>>(), "no bytes is no error (it threw: nothing)"));
  EXPECT_TRUE(finds_only(ts::check_space<Faulty<Fault::one_buffer>>(), "share no bytes"));
  if (TENSPAN_ADDRESS_SANITIZER != 0) return;
  EXPECT_TRUE(finds_only(ts::check_space<Faulty<Fault::wrong_error>>(), "too much"));
}

TEST(Conformance, TriesThreadsEvenIfTheLibraryHasOne) {
  const std::int64_t before = ts::num_threads();
  ts::set_num_threads(1);
  EXPECT_TRUE(finds_only(ts::check_space<Faulty<Fault::one_thread>>(), "several threads"));
  ts::set_num_threads(before);
}

/// One value, repeated. It has no conversion to its read-only kind.
struct Repeated {
  using space = ts::Host;

  template <class T>
  struct Members {
    Members(T given, std::int64_t count) : value(given), length(count) {}
    [[nodiscard]] ts::Shape shape() const { return length; }
    [[nodiscard]] int device() const { return 0; }

    T value;
    std::int64_t length;
  };
};

TEST(Conformance, PassesTheDenseLayoutAndFindsTheFaultsOfAnother) {
  EXPECT_EQ(ts::check_layout(numbered({2, 3}).transpose(), [](const auto& a) { return elements(a); }),
            std::vector<std::string>());
  const ts::Tensor<int, Repeated> sample(7, 3);
  EXPECT_TRUE(
      finds_only(ts::check_layout(sample, [](const auto& a) { return std::vector<int>(3, a.value); }), "read-only"));
  EXPECT_EQ(ts::check_layout(sample, [](const auto& a) { return std::vector<int>(2, a.value); }).size(), 2);
}

}  // namespace
}  // namespace core_tests
