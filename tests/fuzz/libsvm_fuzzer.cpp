#include "fuzz/sparse_target.hpp"
#include "tenspan/io/libsvm/reader.hpp"

namespace {

namespace io = tenspan::io;

/// Batches, read through a buffer that is often refilled, must add up to the whole.
void compare_batches(const std::string& path, const io::LibsvmData<float>& whole, std::optional<std::int64_t> base) {
  io::LibsvmReader<float> reader(path, {.base = base, .width = whole.features.extent(1), .longest_line = 64});
  std::int64_t rows = 0;
  std::int64_t entries = 0;
  while (const auto batch = reader.next(3)) {
    fuzz::require(batch->base == whole.base);
    fuzz::for_each_entry(batch->features, [&](std::int64_t /*row*/, std::int64_t column, float /*value*/) {
      fuzz::require(column == whole.features.column_indices().at(entries++));
    });
    rows += batch->labels.size();
  }
  fuzz::require(rows == whole.labels.size() && entries == whole.features.nnz());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) {
  const std::string path = fuzz::file_with(bytes, count);
  io::LibsvmLoadOptions options{.inflated_bytes = fuzz::inflated_bytes};
  if (count % 3 != 2) options.base = static_cast<std::int64_t>(count % 3);
  const auto lists =
      fuzz::unless_refused([&] { return io::load_libsvm_multilabel<std::int16_t, std::int64_t>(path, options); });
  if (lists) fuzz::for_each_entry(lists->labels, [](auto, auto, std::int16_t value) { fuzz::require(value == 1); });
  fuzz::unless_refused([&] {
    const auto whole = io::load_libsvm<float>(path, options);
    fuzz::for_each_entry(whole.features, [](auto...) {});
    compare_batches(path, whole, options.base);
    return whole;
  });
  return 0;
}
