#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>

namespace tenspan::detail {

/// A shared library, open for as long as this lives.
class LoadedLibrary {
 public:
  /// Throws FileError if it cannot be opened.
  explicit LoadedLibrary(const std::filesystem::path& path);
  LoadedLibrary(const LoadedLibrary&) = delete;
  /// Waits for the CUDA devices that it used, since its kernels may still be queued.
  ~LoadedLibrary();

  /// Null if it exports no such name.
  [[nodiscard]] void* find(const char* name) const;

  void note_cuda_device(int device) { cuda_devices_ |= std::uint64_t{1} << device; }

 private:
  void* handle_;
  std::atomic<std::uint64_t> cuda_devices_ = 0;
};

using LibraryHandle = std::shared_ptr<LoadedLibrary>;

}  // namespace tenspan::detail
