// What each operating system does in its own way.

#include "io/npy_files.hpp"

namespace core_tests {
namespace {

namespace filesystem = std::filesystem;
using OnThisSystem = NpyFiles;

TEST_F(OnThisSystem, APathMayBeInAnyScript) {
  const filesystem::path inner = filesystem::path(folder.path()) / u8"é 日本";
  filesystem::create_directory(inner);
  const auto values = numbered({2, 2});
  ts::io::save_npy(inner / u8"𝛑.npy", values);
  ts::io::save_csv(inner / u8"данные.csv.gz", values);
  EXPECT_EQ(elements(ts::io::map_npy<std::int64_t>(inner / u8"𝛑.npy")), elements(values));
  EXPECT_EQ(elements(ts::io::load_csv<std::int64_t>(inner / u8"данные.csv.gz").values), elements(values));
  EXPECT_EQ(filesystem::file_size(inner / u8"𝛑.npy"), 160);
  EXPECT_TRUE(refuses<ts::FileError>([&] { return ts::io::load_npy(inner / u8"ñ"); }, "ñ: No such file"));
}

TEST_F(OnThisSystem, AFileThatIsOpenOrMappedCanBeReplaced) {
  ts::io::save_safetensors(path, {{"a", numbered({3})}});
  {
    const ts::io::SafetensorsFile earlier(path);
    const auto mapped = earlier.map<std::int64_t>("a");
    ts::io::save_safetensors(path, {{"a", numbered({5})}});
    ts::io::save_safetensors(path, {{"a", numbered({7})}});
    EXPECT_EQ(elements(earlier.load<std::int64_t>("a")), (Integers{0, 1, 2}));
    EXPECT_EQ(elements(mapped), (Integers{0, 1, 2}));
  }
  EXPECT_EQ(ts::io::SafetensorsFile(path).load<std::int64_t>("a").size(), 7);
  EXPECT_EQ(std::distance(filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST_F(OnThisSystem, ASaveThatIsGivenUpKeepsTheOldFileAndLeavesNoOther) {
  ts::detail::ReplacementFile("save", file_with("old")).write("new");
  EXPECT_EQ(saved_bytes(), "old");
  EXPECT_EQ(std::distance(filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST_F(OnThisSystem, AFileMayPassFourGiB) {
  constexpr std::int64_t count = (std::int64_t{1} << 32) + 5;
  const std::string start = npy(header("|u1", "(" + std::to_string(count) + ",)"), "");
  {
    const ts::detail::FileHandle file(ts::detail::create_file(filesystem::path(path).c_str()));
    std::fwrite(start.data(), 1, start.size(), file.get());
    ASSERT_TRUE(ts::detail::seek_in_file(file.get(), start.size() + count - 1));
    std::fputc('z', file.get());
  }
  const auto mapped = ts::io::map_npy<std::uint8_t>(path);
  EXPECT_EQ(mapped.size(), count);
  EXPECT_EQ(mapped.at(-1), 'z');
  char last[2]{};
  ts::detail::InputFile("read", path).read(start.size() + count - 2, last, 2);
  EXPECT_EQ(std::string(last, 2), std::string("\0z", 2));
}

TEST_F(OnThisSystem, APathResolvesThoughItsEndIsMissing) {
  const filesystem::path home = ts::detail::resolved_path(folder.path());
  folder.write("inner/file", "");
  EXPECT_EQ(ts::detail::resolved_path(folder.path("inner/../inner/file")), home / "inner" / "file");
  EXPECT_EQ(ts::detail::resolved_path(folder.path("inner/../../absent")), home.parent_path() / "absent");
}

#if TENSPAN_WINDOWS
TEST_F(OnThisSystem, APathMayNameAServerOrBeInTheLongForm) {
  EXPECT_EQ(ts::detail::absolute_path(LR"(\\server\share\a\..\b)").native(), LR"(\\server\share\b)");
  EXPECT_EQ(ts::detail::shortest_form(LR"(\\?\UNC\server\share\b)"), LR"(\\server\share\b)");
  const filesystem::path long_form = LR"(\\?\)" + ts::detail::absolute_path(path).native();
  for (const std::int64_t count : {2, 3}) {
    ts::io::save_npy(long_form, numbered({count}));
    EXPECT_EQ(ts::io::load_npy(path).size(), count);
  }
}
#endif

}  // namespace
}  // namespace core_tests
