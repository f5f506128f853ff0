#include <algorithm>
#include <cmath>
#include <filesystem>

#include "fuzz/sparse_target.hpp"
#include "tenspan/io/csv.hpp"

namespace {

namespace io = tenspan::io;
using Table = io::CsvTable<double>;

bool are_same(const tenspan::Tensor<double>& left, const tenspan::Tensor<double>& right) {
  const auto is_same = [](double one, double other) { return one == other || (std::isnan(one) && std::isnan(other)); };
  return left.shape() == right.shape() && std::equal(left.begin(), left.end(), right.begin(), is_same);
}

/// Batches must add up to the whole.
void compare_batches(const std::string& path, const io::CsvLoadOptions& options, const Table& whole) {
  io::CsvReader<double> reader(path, options);
  std::int64_t rows = 0;
  for (; const auto batch = reader.next(3); rows += batch->values.extent(0))
    fuzz::require(batch->names == whole.names &&
                  are_same(batch->values, whole.values.slice(tenspan::range(rows, rows + 3))));
  fuzz::require(rows == whole.values.extent(0));
}

/// What was saved must read back with no option.
void compare_saved(const Table& table) {
  if (table.names.empty() && table.values.empty()) return;
  const auto path = std::filesystem::temp_directory_path() / ("tenspan-fuzz-" + std::to_string(getpid()) + ".csv");
  io::save_csv(path, table.values, {.names = table.names});
  const Table again = io::load_csv<double>(path);
  fuzz::require(again.names == table.names && are_same(again.values, table.values));
  std::filesystem::remove(path);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) {
  const std::string path = fuzz::file_with(bytes, count);
  io::CsvLoadOptions options{.numbers_only = count % 2 == 0, .inflated_bytes = fuzz::inflated_bytes};
  if (count % 3 != 2) options.header = count % 3 == 0;
  if (count % 5 == 0) options.decimal = ',';
  if (count % 7 == 0) options.columns = {-1};
  fuzz::unless_refused([&] { return io::load_csv<std::int16_t>(path, options); });
  const auto whole = fuzz::unless_refused([&] { return io::load_csv<double>(path, options); });
  if (!whole) return 0;
  compare_batches(path, options, *whole);
  compare_saved(*whole);
  return 0;
}
