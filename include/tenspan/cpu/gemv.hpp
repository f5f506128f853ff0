#pragma once

// Products whose result is one column. They read each element of the matrix once, so packing it would not pay.

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "tenspan/cpu/gemm.hpp"
#include "tenspan/cpu/tiles.hpp"

namespace tenspan::detail::inline TENSPAN_ISA {

template <class T>
class MatrixVectorProduct {
 public:
  /// The most rows that `run` takes.
  static std::int64_t block_rows(const MatrixProduct<T>& product) { return by_columns(product) ? longest : 32; }

  static void run(const MatrixProduct<T>& product) {
    Total totals[longest];
    std::fill_n(totals, product.rows, Total(0));
    const bool columns = by_columns(product);
    const std::int64_t stretch = columns ? 256 : longest;
    for (std::int64_t first = 0; first < product.depth; first += stretch) {
      const std::int64_t length = std::min(stretch, product.depth - first);
      T buffer[longest];
      const T* const vector = contiguous(product.right.from(first, 0).transposed(), length, buffer);
      (columns ? add_columns : add_rows)(totals, product.left.from(0, first), product.rows, vector, length);
    }
    for (std::int64_t row = 0; row < product.rows; ++row) product.finish(row, 0, static_cast<T>(totals[row]));
  }

 private:
  using V = Batch<T>;
  /// Sums over short stretches are added up in double, which keeps a long dot product accurate.
  using Total = std::conditional_t<std::floating_point<T>, double, T>;
  static constexpr std::int64_t longest = 8192 / std::max<std::int64_t>(sizeof(T), 4);
  static constexpr int together = 4;

  static bool by_columns(const MatrixProduct<T>& product) {
    return product.left.row_stride == 1 && product.left.column_stride != 1 && product.rows >= 8;
  }

  static const T* contiguous(Strided<const T> row, std::int64_t length, T* buffer) {
    if (row.column_stride == 1) return row.data;
    copy_matrix<T>({buffer, 0, 1}, row, 1, length);
    return buffer;
  }

  /// The dot products of `Rows` rows with the vector.
  template <int Rows>
  static void add_dots(Total* totals, const T* matrix, std::int64_t stride, const T* vector, std::int64_t length) {
    using Wide = Batch<T, Rows == 1 ? 4 : 1>;
    Wide sums[static_cast<std::size_t>(Rows)];
    TENSPAN_UNROLL(4)
    for (Wide& sum : sums) sum = Wide(0);
    std::int64_t index = 0;
    for (; index + Wide::size <= length; index += Wide::size) {
      const Wide factors = load<Wide>(vector + index);
      TENSPAN_UNROLL(4)
      for (int row = 0; row < Rows; ++row)
        sums[row] = multiply_add(load<Wide>(matrix + row * stride + index), factors, sums[row]);
    }
    TENSPAN_UNROLL(4)
    for (int row = 0; row < Rows; ++row) {
      T sum = fold_lanes(sums[row], [](V a, V b) { return a + b; });
      for (std::int64_t rest = index; rest < length; ++rest)
        sum = multiply_add(matrix[row * stride + rest], vector[rest], sum);
      totals[row] = plus(totals[row], static_cast<Total>(sum));
    }
  }

  static void add_rows(Total* totals, Strided<const T> matrix, std::int64_t rows, const T* vector,
                       std::int64_t length) {
    std::int64_t row = 0;
    for (; matrix.column_stride == 1 && row + together <= rows; row += together) {
      add_dots<together>(totals + row, matrix.at(row, 0), matrix.row_stride, vector, length);
    }
    T buffer[longest];
    for (; row < rows; ++row)
      add_dots<1>(totals + row, contiguous(matrix.from(row, 0), length, buffer), 0, vector, length);
  }

  /// Adds `Columns` columns, each times its element of the vector.
  template <int Columns>
  static void add_multiples(T* sums, const T* matrix, std::int64_t stride, std::int64_t rows, const T* vector) {
    T factors[static_cast<std::size_t>(Columns)];
    std::copy_n(vector, Columns, factors);
    for_each_vector<V>(rows, [=]<class W>(W, std::int64_t row) {
      W sum = load<W>(sums + row);
      TENSPAN_UNROLL(4)
      for (int column = 0; column < Columns; ++column)
        sum = multiply_add(load<W>(matrix + column * stride + row), W(factors[column]), sum);
      store(sums + row, sum);
    });
  }

  static void add_columns(Total* totals, Strided<const T> matrix, std::int64_t rows, const T* vector,
                          std::int64_t length) {
    T sums[longest];
    std::fill_n(sums, rows, T(0));
    std::int64_t column = 0;
    for (; column + together <= length; column += together) {
      add_multiples<together>(sums, matrix.at(0, column), matrix.column_stride, rows, vector + column);
    }
    for (; column < length; ++column) add_multiples<1>(sums, matrix.at(0, column), 0, rows, vector + column);
    for (std::int64_t row = 0; row < rows; ++row) totals[row] = plus(totals[row], static_cast<Total>(sums[row]));
  }
};

}  // namespace tenspan::detail::inline TENSPAN_ISA
