// Saving and loading, with each allocation refused in turn.

#include "io/npy_files.hpp"
#include "support/allocations.hpp"
#include "tenspan/sparse.hpp"

namespace core_tests {
namespace {

class RefusedAllocations : public NpyFiles {
 protected:
  /// A failed save leaves the old file and no other.
  void try_in_turn(const std::function<void()>& save, const std::function<void()>& load) {
    save();
    load();
    file_with("old");
    const auto expect_old_file = [&] {
      EXPECT_EQ(saved_bytes(), "old");
      EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
    };
    EXPECT_GT(tenspan_test::refuse_each_allocation(save, expect_old_file), 0);
    const std::string saved = saved_bytes();
    EXPECT_GT(tenspan_test::refuse_each_allocation(load, [&] { EXPECT_EQ(saved_bytes(), saved); }), 0);
  }

  ts::Tensor<float> matrix = ts::tensor<float>({{1, 0, 2}, {0, 3, 0}}).transpose();
  ts::NamedTensors named{{"a", matrix}, {"b", matrix.slice(0)}};
};

TEST_F(RefusedAllocations, LoseNoNpyFile) {
  try_in_turn([&] { ts::io::save_npy(path, matrix); }, [&] { (void)ts::io::load_npy(path); });
}

TEST_F(RefusedAllocations, LoseNoNpzFile) {
  try_in_turn([&] { ts::io::save_npz(path, named, ts::io::Compression::deflated); },
              [&] { (void)ts::io::load_npz(path); });
}

TEST_F(RefusedAllocations, LoseNoSafetensorsFile) {
  try_in_turn([&] { ts::io::save_safetensors(path, named, {{"epoch", "3"}}); },
              [&] { (void)ts::io::load_safetensors(path); });
}

TEST_F(RefusedAllocations, LoseNoMatrixMarketFile) {
  try_in_turn([&] { ts::io::save_matrix_market(path, ts::to_csr(matrix)); },
              [&] { (void)ts::io::load_matrix_market<float>(path); });
}

TEST_F(RefusedAllocations, LoseNoSparseNpzFile) {
  try_in_turn([&] { ts::io::save_sparse_npz(path, ts::to_csr(matrix).transpose()); },
              [&] { (void)ts::io::load_sparse_npz<float>(path); });
}

TEST_F(RefusedAllocations, LoseNoLibsvmFile) {
  try_in_turn([&] { ts::io::save_libsvm(path, ts::to_csr(matrix), ts::ones<float>({3})); },
              [&] { (void)ts::io::load_libsvm<float>(path); });
}

TEST_F(RefusedAllocations, LoseNoCsvFile) {
  try_in_turn([&] { ts::io::save_csv(path, matrix, {.names = {"a", "b"}}); },
              [&] { (void)ts::io::load_csv<float>(path); });
}

TEST_F(RefusedAllocations, LeakNothingOfACompressedCsvFile) {
  const std::string packed = folder.path("table.csv.gz");
  ts::io::save_csv(packed, matrix);
  const auto load = [&] { (void)ts::io::load_csv<float>(packed); };
  load();
  EXPECT_GT(tenspan_test::refuse_each_allocation(load, [] {}), 0);
}

}  // namespace
}  // namespace core_tests
