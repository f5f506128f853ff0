#include "fuzz/sparse_target.hpp"
#include "tenspan/io/sparse_npz/reader.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) {
  const std::string path = fuzz::file_with(bytes, count);
  fuzz::read_members([&] { return tenspan::io::NpzFile(path); });
  constexpr tenspan::io::SparseNpzLimits limits{.shape_bytes = 0, .inflated_bytes = fuzz::inflated_bytes};
  const auto matrix = fuzz::unless_refused([&] { return tenspan::io::load_sparse_npz<float>(path, limits); });
  if (matrix) fuzz::for_each_entry(*matrix, [](auto...) {});
  return 0;
}
