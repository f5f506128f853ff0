// Finds the first principal components of a matrix, on memory that Tenspan does not own.
//
//   principal_components [FILE.npy | FILE.csv]

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <random>
#include <string>
#include <string_view>
#include <tenspan/io/csv.hpp>
#include <tenspan/io/npy.hpp>
#include <tenspan/linalg.hpp>
#include <vector>

namespace ts = tenspan;

namespace {

/// Stands for another library's matrix: one row for each sample.
struct Samples {
  std::vector<double> values;
  std::int64_t rows;
  std::int64_t columns;
};

Samples read_array(const char* path) {
  const ts::AnyTensor file = ts::io::load_npy(path);
  if (file.rank() != 2 || file.shape()[0] < 2 || file.shape()[1] < 1) {
    throw ts::ShapeError(std::string(path) + " has shape " + to_string(file.shape()) +
                         "; need a matrix of two rows or more");
  }
  if (file.dtype() == ts::DType::complex64 || file.dtype() == ts::DType::complex128) {
    throw ts::TypeError(std::string(path) + " is complex; need real numbers");
  }
  const auto matrix = file.visit([](const auto& typed) { return ts::astype<double>(typed); });
  return {ts::to_vector(matrix), matrix.extent(0), matrix.extent(1)};
}

/// The columns of a table that have a number.
std::vector<std::int64_t> filled_columns(const ts::Tensor<double>& values) {
  std::vector<std::int64_t> columns;
  for (std::int64_t column = 0; column < values.extent(1); ++column) {
    const auto cells = values.transpose().slice(column);
    if (!std::all_of(cells.begin(), cells.end(), [](double value) { return std::isnan(value); }))
      columns.push_back(column);
  }
  return columns;
}

/// A table's columns of numbers, without the rows in which one is missing.
Samples read_table(const char* path) {
  const auto table = ts::io::load_csv<double>(path, {.numbers_only = true});
  const std::vector<std::int64_t> columns = filled_columns(table.values);
  Samples samples{{}, 0, std::ssize(columns)};
  for (std::int64_t row = 0; row < table.values.extent(0) && !columns.empty(); ++row) {
    if (std::ranges::any_of(columns, [&](std::int64_t column) { return std::isnan(table.values(row, column)); }))
      continue;
    for (const std::int64_t column : columns) samples.values.push_back(table.values(row, column));
    ++samples.rows;
  }
  if (samples.rows < 2) throw ts::ShapeError(std::string(path) + " needs two rows or more with no missing number");
  if (!table.names.empty()) {
    for (const std::int64_t column : columns)
      std::printf("%s%s", column == columns.front() ? "columns: " : ", ", table.names[column].c_str());
    std::printf("\n");
  }
  std::printf("rows left out for a missing number: %s\n",
              std::to_string(table.values.extent(0) - samples.rows).c_str());
  return samples;
}

Samples read_samples(const char* path) {
  return std::string_view(path).ends_with(".npy") ? read_array(path) : read_table(path);
}

/// Noise whose spread falls from each column to the next.
Samples make_samples() {
  Samples samples{{}, 20000, 64};
  std::mt19937 engine(1);
  std::normal_distribution<double> noise;
  for (std::int64_t index = 0; index < samples.rows * samples.columns; ++index) {
    samples.values.push_back(noise(engine) / static_cast<double>(1 + index % samples.columns));
  }
  return samples;
}

/// The share of all the variance that each of the first components has.
std::vector<double> variance_shares(const ts::Tensor<const double>& samples, std::int64_t components) {
  const auto centered = samples - ts::mean(samples, {0});
  const auto covariance = ts::matmul(centered.transpose(), centered) / (samples.extent(0) - 1);
  const double total = ts::sum(covariance.diagonal()).item();
  if (!(total > 0) || std::isinf(total)) throw ts::ValueError("the samples must be finite and not all the same");
  const auto variances = ts::linalg::eigh(covariance).eigenvalues;
  return ts::to_vector(variances.flip(0).slice(ts::range(0, components)) / total);
}

}  // namespace

int main(int count, char** arguments) try {
  const Samples samples = count > 1 ? read_samples(arguments[1]) : make_samples();

  const auto start = std::chrono::steady_clock::now();
  const auto matrix = ts::wrap(samples.values.data(), {samples.rows, samples.columns});  // No copy.
  const std::vector<double> shares = variance_shares(matrix, 3);
  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;

  std::printf("samples: %s\nvariance shares:", to_string(matrix.shape()).c_str());
  for (const double share : shares) std::printf(" %.4f", share);
  std::printf("\ninstruction set: %s\ntime: %.2f ms\n", std::string(ts::instruction_set()).c_str(), elapsed.count());
  return 0;
} catch (const ts::Error& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
