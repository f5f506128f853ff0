#pragma once

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include "tenspan/io/files/input_file.hpp"

namespace tenspan::detail {

/// A file that is written beside its target, and replaces that only when it is complete.
class ReplacementFile {
 public:
  ReplacementFile(const char* op, const std::filesystem::path& path) : context_(file_context(op, path)) {
    std::error_code ignored;
    const std::filesystem::file_status existing = std::filesystem::status(path, ignored);
    if (exists(existing)) check_replaceable(existing);
    target_ = TENSPAN_WINDOWS != 0 && exists(existing) ? resolved_path(path) : follow_links(path);
    if (!target_.has_filename()) refuse("the path has no file name");
    const std::string access_list = access_list_of(target_.c_str());
    // Nothing may throw after this, or the temporary file would stay.
    create_temporary();
    if (exists(existing)) std::filesystem::permissions(temporary_, existing.permissions(), ignored);
    set_access_list(temporary_.c_str(), access_list);
  }

  ReplacementFile(const ReplacementFile&) = delete;
  ReplacementFile& operator=(const ReplacementFile&) = delete;

  ~ReplacementFile() {
    file_.reset();
    std::error_code ignored;
    if (!committed_) std::filesystem::remove(temporary_, ignored);
  }

  void write(const void* source, std::size_t bytes) {
    if (bytes > 0 && std::fwrite(source, 1, bytes, file_.get()) != bytes) refuse(last_system_error());
    size_ += bytes;
  }
  void write(std::string_view bytes) { write(bytes.data(), bytes.size()); }

  /// Replaces bytes that have been written.
  void overwrite(std::uint64_t offset, std::string_view bytes) {
    const std::uint64_t end = size_;
    if (!seek_in_file(file_.get(), offset)) refuse(last_system_error());
    write(bytes);
    size_ = end;
    if (!seek_in_file(file_.get(), end)) refuse(last_system_error());
  }

  /// The op and the file, as messages begin.
  [[nodiscard]] const std::string& context() const { return context_; }
  /// The bytes written so far.
  [[nodiscard]] std::uint64_t size() const { return size_; }

  void commit() {
    if (!flush_to_disk(file_.get()) || std::fclose(file_.release()) != 0) refuse(last_system_error());
    if (!replace_file(temporary_.c_str(), target_.c_str())) refuse(last_system_error());
    committed_ = true;
  }

  [[noreturn]] void refuse(const std::string& cause) const { fail<FileError>("{}: {}", context_, cause); }

 private:
  /// Renaming asks only for the folder's permission, so it would replace a file that was made read-only to keep it.
  void check_replaceable(const std::filesystem::file_status& existing) const {
    using std::filesystem::perms;
    constexpr perms any_write = perms::owner_write | perms::group_write | perms::others_write;
    if (!is_regular_file(existing)) refuse("it is not a regular file");
    if ((existing.permissions() & any_write) == perms::none) refuse("it is read-only");
  }

  /// The file that a link names is the one to replace, even if it does not exist yet. MinGW cannot read a link.
  [[nodiscard]] std::filesystem::path follow_links(std::filesystem::path path) const {
    constexpr int most_links = 40;
    for (int followed = 0; followed <= most_links; ++followed) {
      std::error_code not_a_link;
      const std::filesystem::path named = std::filesystem::read_symlink(path, not_a_link);
      if (not_a_link) return path;
      path = path.parent_path() / named;
    }
    refuse(std::generic_category().message(ELOOP));
  }

  void create_temporary() {
    static std::atomic<std::int64_t> serial{std::chrono::steady_clock::now().time_since_epoch().count()};
    while (file_ == nullptr) {
      temporary_ = target_.parent_path() / fill_in(".tenspan-{}.tmp", serial++);
      file_.reset(create_file(temporary_.c_str()));
      if (file_ == nullptr && errno != EEXIST) refuse("cannot create a file in its folder: " + last_system_error());
    }
  }

  std::string context_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  FileHandle file_;
  std::uint64_t size_ = 0;
  bool committed_ = false;
};

}  // namespace tenspan::detail
