#if !defined(_WIN32)
#include <fcntl.h>
#include <sys/resource.h>
#endif

#include <csignal>

#include "core/random_layouts.hpp"
#include "io/npy_files.hpp"

namespace core_tests {
namespace {

using namespace std::string_literals;
using ts::io::load_npy;
using ts::io::save_npy;
using NpySave = NpyFiles;
using NpyRoundTrip = RandomLayouts;
namespace filesystem = std::filesystem;

TEST_F(NpySave, WritesTheBytesThatNumPyWrites) {
  save_npy(path, ts::adopt(std::vector<std::int16_t>{0, 3, 1, 4, 2, 5}, {3, 2}).transpose());
  EXPECT_EQ(saved_bytes(), "\x93NUMPY\1\0v\0{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3), }"s +
                               std::string(58, ' ') + "\n\0\0\1\0\2\0\3\0\4\0\5\0"s);
  const bool flag = true;
  save_npy(path, ts::wrap(&flag, {}));
  EXPECT_EQ(saved_bytes(),
            "\x93NUMPY\1\0v\0{'descr': '|b1', 'fortran_order': False, 'shape': (), }"s + std::string(62, ' ') + "\n\1");
}

TEST_F(NpySave, KeepsEveryTypeThatTheFormatHas) {
  for (const std::string type :
       {"|b1", "|i1", "<i2", "<i4", "<i8", "|u1", "<u2", "<u4", "<u8", "<f2", "<f4", "<f8", "<c8", "<c16"}) {
    const std::string data = std::string(std::stoi(type.substr(2)), '\0').append(std::stoi(type.substr(2)), '\1');
    const ts::AnyTensor loaded = load_npy(file_with(npy(header(type, "(2,)"), data)));
    save_npy(path, loaded);
    EXPECT_NE(saved_bytes().find(type), std::string::npos) << type;
    EXPECT_EQ(saved_bytes().substr(128), data) << type;
  }
}

TEST_F(NpyRoundTrip, OfAnyView) {
  const TemporaryFolder folder;
  for (int round = 0; round < 60; ++round) {
    const ts::Tensor<std::int64_t> view = round == 0 ? numbered({2, 0}) : random_view();
    save_npy(folder.path("view.npy"), view);
    const auto loaded = load_npy<std::int64_t>(folder.path("view.npy"));
    ASSERT_EQ(loaded.shape(), view.shape());
    ASSERT_EQ(elements(loaded), elements(view));
  }
}

TEST_F(NpySave, WritesAViewLargerThanItsBuffer) {
  const auto view = numbered({600'001, 2}).transpose();
  save_npy(path, view);
  EXPECT_TRUE(std::ranges::equal(load_npy<std::int64_t>(path), view));
}

TEST_F(NpySave, RefusesAPathThatCannotBeAFile) {
  for (const std::string& bad : {folder.path(), folder.path("absent/array.npy"), file_with("old") + "/array.npy"}) {
    EXPECT_TRUE(refuses<ts::FileError>([&] { save_npy(bad, numbered({1})); }, bad));
  }
}

TEST_F(NpySave, LeavesAReadOnlyFile) {
  filesystem::permissions(file_with("old"), filesystem::perms::owner_read);
  EXPECT_TRUE(refuses<ts::FileError>([&] { save_npy(path, numbered({3})); }, "read-only"));
  EXPECT_EQ(saved_bytes(), "old");
}

TEST_F(NpySave, TakesABareFileName) {
  const filesystem::path before = filesystem::current_path();
  filesystem::current_path(folder.path());
  EXPECT_NO_THROW(save_npy("array.npy", numbered({3})));
  filesystem::current_path(before);
  EXPECT_EQ(load_npy(path).size(), 3);
}

#if !defined(_WIN32)

/// Makes writes past a size fail, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit lowered{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lowered);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  rlimit before_{};
  void (*handler_)(int) = std::signal(SIGXFSZ, SIG_IGN);
};

TEST_F(NpySave, AFailureKeepsTheOldFileAndLeavesNoOther) {
  file_with("old");
  EXPECT_THROW(save_npy(path, ts::adopt(std::vector<ts::bfloat16>(2))), ts::TypeError);
  EXPECT_THROW(save_npy(path, numbered({}).broadcast_to({INT64_MAX / 2})), ts::ShapeError);
  for (const std::int64_t count : {20, 100'000}) {
    const auto save_to_a_full_disk = [&] {
      const FileSizeLimit limit(200);
      save_npy(path, numbered({count}));
    };
    EXPECT_TRUE(refuses<ts::FileError>(save_to_a_full_disk, "save_npy: " + path));
  }
  EXPECT_EQ(saved_bytes(), "old");
  EXPECT_EQ(std::distance(filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST_F(NpySave, KeepsLinksAndPermissions) {
  constexpr auto private_file = filesystem::perms::owner_read | filesystem::perms::owner_write;
  filesystem::permissions(file_with("old"), private_file);
  filesystem::create_symlink(path, folder.path("link.npy"));
  save_npy(folder.path("link.npy"), numbered({3}));
  EXPECT_TRUE(filesystem::is_symlink(folder.path("link.npy")));
  EXPECT_EQ(filesystem::status(path).permissions(), private_file);
  EXPECT_EQ(load_npy(path).size(), 3);
}

TEST_F(NpySave, FollowsLinksToAFileThatIsNotThereYet) {
  filesystem::create_symlink("array.npy", folder.path("second"));
  filesystem::create_symlink("second", folder.path("first"));
  save_npy(folder.path("first"), numbered({3}));
  EXPECT_TRUE(filesystem::is_symlink(folder.path("first")) && filesystem::is_symlink(folder.path("second")));
  EXPECT_EQ(load_npy(path).size(), 3);
  filesystem::create_symlink("loop", folder.path("loop"));
  EXPECT_TRUE(refuses<ts::FileError>([&] { save_npy(folder.path("loop"), numbered({3})); }, "loop"));
}

TEST_F(NpySave, OpensNoFileThatAChildWouldInherit) {
  const ts::detail::FileHandle file(ts::detail::create_file(path.c_str()));
  ASSERT_NE(file, nullptr);
  EXPECT_EQ(fcntl(fileno(file.get()), F_GETFD), FD_CLOEXEC);
}

#endif

}  // namespace
}  // namespace core_tests
