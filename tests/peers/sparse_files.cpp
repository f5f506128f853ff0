// Turns a Matrix Market or LIBSVM file into a .npz of its arrays, or such a .npz into a Matrix Market file. With a
// third argument, it reads a file of SciPy's and writes it again in that layout. A CSV file is read and written again.

#include <complex>
#include <iostream>
#include <string>

#include "tenspan/io.hpp"

namespace ts = tenspan;

namespace {

ts::NamedTensors arrays_of(const auto& matrix) {
  return {{"shape", ts::adopt(std::vector{matrix.extent(0), matrix.extent(1)})},
          {"indptr", matrix.row_offsets()},
          {"indices", matrix.column_indices()},
          {"data", matrix.values()}};
}

template <class T>
ts::NamedTensors read_matrix(const std::string& path) {
  ts::NamedTensors arrays = arrays_of(ts::io::load_matrix_market<T>(path));
  if (ts::io::matrix_market_info(path).format == ts::io::MatrixFormat::array)
    arrays.emplace("dense", ts::io::load_matrix_market_dense<T>(path));
  return arrays;
}

ts::NamedTensors read_libsvm(const std::string& path) {
  const auto data = ts::io::load_libsvm<double>(path);
  ts::NamedTensors arrays = arrays_of(data.features);
  arrays.emplace("labels", data.labels);
  if (data.query_ids) arrays.emplace("query_ids", *data.query_ids);
  return arrays;
}

ts::NamedTensors read_any(const std::string& path) {
  if (path.find(".mtx") == std::string::npos) return read_libsvm(path);
  const ts::io::MatrixField field = ts::io::matrix_market_info(path).field;
  if (field == ts::io::MatrixField::complex) return read_matrix<std::complex<double>>(path);
  return field == ts::io::MatrixField::integer ? read_matrix<std::int64_t>(path) : read_matrix<double>(path);
}

template <class T>
void write_matrix(const ts::io::NpzFile& arrays, const std::string& path) {
  ts::io::MatrixMarketSaveOptions options{.comment = "two\nlines"};
  if (arrays.contains("pattern")) options.field = ts::io::MatrixField::pattern;
  const auto data = arrays.load<T>("data");
  if (!arrays.contains("indptr")) return ts::io::save_matrix_market(path, data, options);
  const auto shape = arrays.load<std::int64_t>("shape");
  const auto offsets = arrays.load<std::int32_t>("indptr");
  const auto columns = arrays.load<std::int32_t>("indices");
  ts::io::save_matrix_market(path, ts::csr({shape(0), shape(1)}, offsets, columns, data), options);
}

void write_any(const ts::io::NpzFile& arrays, const std::string& path) {
  const ts::DType dtype = arrays.info("data").dtype;
  if (dtype == ts::DType::complex128) return write_matrix<std::complex<double>>(arrays, path);
  return dtype == ts::DType::int64 ? write_matrix<std::int64_t>(arrays, path) : write_matrix<double>(arrays, path);
}

template <class T>
void rewrite_sparse_npz(const std::string& source, const std::string& target, const std::string& layout) {
  const auto matrix = ts::io::load_sparse_npz<T>(source);
  if (layout == "coo") return ts::io::save_sparse_npz(target, ts::to_coo(matrix), ts::io::Compression::stored);
  layout == "csc" ? ts::io::save_sparse_npz(target, ts::to_csc(matrix)) : ts::io::save_sparse_npz(target, matrix);
}

void rewrite_any(const std::string& source, const std::string& target, const std::string& layout) {
  const ts::DType dtype = ts::io::NpzFile(source).info("data").dtype;
  if (dtype == ts::DType::complex64) return rewrite_sparse_npz<std::complex<double>>(source, target, layout);
  rewrite_sparse_npz<double>(source, target, layout);
}

void rewrite_csv(const std::string& source, const std::string& target) {
  const auto table = ts::io::load_csv<double>(source);
  ts::io::save_csv(target, table.values, {.names = table.names});
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3 && count != 4) return 2;
  const std::string source = arguments[1];
  if (count == 4) {
    rewrite_any(source, arguments[2], arguments[3]);
  } else if (source.find(".csv") != std::string::npos) {
    rewrite_csv(source, arguments[2]);
  } else if (source.ends_with(".npz")) {
    write_any(ts::io::NpzFile(source), arguments[2]);
  } else {
    ts::io::save_npz(arguments[2], read_any(source));
  }
  return 0;
} catch (const ts::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
