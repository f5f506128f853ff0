#include "io/archive_files.hpp"

namespace core_tests {
namespace {

using ts::io::map_npy, ts::io::save_npy;

class Mapping : public NpyFiles {};

TEST_F(Mapping, LivesAsLongAsItsLastView) {
  if (!TENSPAN_WINDOWS && !std::filesystem::exists("/proc/self/maps"))
    GTEST_SKIP() << "this system does not list its mappings";
  ts::io::save_safetensors(path, {{"a", numbered({4, 3})}, {"b", numbered({2})}});
  auto row = ts::io::SafetensorsFile(path).map<std::int64_t>("a").slice(2);
  EXPECT_EQ(elements(row), (Integers{6, 7, 8}));
  EXPECT_TRUE(is_mapped(path));
  row = {};
  EXPECT_FALSE(is_mapped(path));
}

TEST_F(Mapping, IsReadOnlyAndCopiesNothing) {
  save_npy(path, numbered({100, 100}));
  const std::int64_t blocks = ts::pool_statistics().live_blocks;
  const ts::AnyTensor any = map_npy(path);
  EXPECT_EQ(ts::pool_statistics().live_blocks, blocks);
  EXPECT_TRUE(refuses<ts::TypeError>([&] { return any.as<std::int64_t>(); }, "read-only"));
  EXPECT_EQ(any.as<const std::int64_t>().at(99, 98), 9998);
  EXPECT_TRUE(refuses<ts::TypeError>([&] { return map_npy<int>(path); }, "int64, not int32"));
}

TEST_F(Mapping, OutlivesTheReplacementOfItsFile) {
  save_npy(path, numbered({3}));
  const auto mapped = map_npy<std::int64_t>(path);
  save_npy(path, mapped.flip());
  EXPECT_EQ(elements(mapped), (Integers{0, 1, 2}));
  EXPECT_EQ(elements(map_npy<std::int64_t>(path)), (Integers{2, 1, 0}));
}

TEST_F(Mapping, ShowsFortranOrderAndEmptyArrays) {
  const auto columns = map_npy<std::uint8_t>(file_with(npy(header("|u1", "(2, 3)", "True"), "adbecf")));
  EXPECT_EQ(std::string(columns.begin(), columns.end()), "abcdef");
  EXPECT_EQ(ts::io::map_npy(folder.write("empty.npy", npy(header(">f8", "(0, 4)"), ""))).shape(), ts::Shape(0, 4));
}

TEST_F(Mapping, RefusesWhatOnlyACopyCouldRead) {
  EXPECT_TRUE(
      refuses<ts::FileError>([&] { return map_npy(file_with(npy(header(">i2", "(1,)"), "ab"))); }, "byte order"));
  std::string odd = header("<i2", "(1,)");
  odd.append(1 - odd.size() % 2, ' ');
  EXPECT_TRUE(refuses<ts::FileError>([&] { return map_npy(file_with(npy(odd, "ab"))); }, "not aligned to 2"));
  EXPECT_TRUE(
      refuses<ts::FileError>([&] { return map_npy(file_with(npy(header("|u1", "(3,)"), "ab"))); }, "truncated"));
}

}  // namespace
}  // namespace core_tests
