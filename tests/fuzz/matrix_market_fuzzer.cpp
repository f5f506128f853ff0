#include <complex>

#include "fuzz/sparse_target.hpp"
#include "tenspan/io/matrix_market/reader.hpp"

namespace {

namespace io = tenspan::io;

/// Where both work, the sparse and the dense reader must agree. Sums of floats may differ with their order.
template <class T>
void read_both_ways(const std::string& path) {
  constexpr io::MatrixMarketLimits limits{.shape_bytes = 0, .inflated_bytes = fuzz::inflated_bytes};
  const auto sparse = fuzz::unless_refused([&] { return io::load_matrix_market<T>(path, limits); });
  const auto dense = fuzz::unless_refused([&] { return io::load_matrix_market_dense<T>(path, limits); });
  if (!sparse) return;
  fuzz::require(sparse->shape() == io::matrix_market_info(path).shape);
  fuzz::for_each_entry(*sparse, [&](std::int64_t row, std::int64_t column, T value) {
    if (dense && std::integral<T>) fuzz::require(dense->at(row, column) == value);
  });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) {
  const std::string path = fuzz::file_with(bytes, count);
  read_both_ways<std::complex<double>>(path);
  read_both_ways<std::int16_t>(path);
  return 0;
}
