#include "libraries/tenspan.hpp"

#include <tenspan/io/csv.hpp>
#include <tenspan/io/matrix_market.hpp>

namespace bench {
namespace {

Trial load_matrix_market(const Problem& problem) {
  return timed_new(
      problem, [&] { return ts::io::load_matrix_market<double>(problem.file); },
      [](const auto& matrix) { return matrix.values().data(); });
}

Trial load_csv(const Problem& problem) {
  return timed_new(problem, [&] { return ts::io::load_csv<double>(problem.file).values; });
}

const Forms registration("Tenspan", {{"load_matrix_market", load_matrix_market},
                                     {"load_csv", load_csv},
                                     {"load_csv_decimal_comma", load_csv},
                                     {"load_csv_gzip", load_csv}});

}  // namespace
}  // namespace bench
