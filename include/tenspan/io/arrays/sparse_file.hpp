#pragma once

// What the readers and writers of sparse matrices share.

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "tenspan/io/text/decimal.hpp"
#include "tenspan/io/text/reader.hpp"
#include "tenspan/math/functions.hpp"
#include "tenspan/ops/copy.hpp"
#include "tenspan/sparse/create.hpp"

namespace tenspan::detail {

/// Throws ShapeError if an extent or a count, which errors call `what`, is too large for the index type.
template <class Index>
void check_index_holds(const TextReader& text, std::int64_t count, const char* what) {
  if (count <= std::numeric_limits<Index>::max()) return;
  text.refuse<ShapeError>("{} {} overflow {} indices; ask for int64", count, what, dtype_of<Index>);
}

template <class T>
std::pair<real_t<T>, real_t<T>> real_and_imaginary(T value) {
  if constexpr (Complex<T>) {
    return {value.real(), value.imag()};
  } else {
    return {value, T{0}};
  }
}

inline void check_is_matrix(const std::string& context, const Shape& shape) {
  if (std::ssize(shape) != 2) fail<ShapeError>("{}: shape {} is not that of a matrix", context, shape);
}

inline namespace TENSPAN_BUILD {

/// A dense tensor's elements, contiguous and on the host. They are copied only if need be.
template <DenseOperand A>
Tensor<const element_t<A>> contiguous_on_host(const A& a) {
  if constexpr (std::same_as<space_t<A>, Host>) {
    return ascontiguousarray(a);
  } else {
    return to<Host>(a);
  }
}

/// The entries of a CSR matrix in any space, where the host can read them.
template <class T, class Index>
class HostRows {
 public:
  template <class Matrix>
  explicit HostRows(const Matrix& matrix)
      : offsets_(contiguous_on_host(matrix.row_offsets())),
        columns_(contiguous_on_host(matrix.column_indices())),
        values_(contiguous_on_host(matrix.values())) {}

  /// Calls `visit(column, value)` for each entry of a row.
  template <class Visit>
  void for_each_in(std::int64_t row, Visit visit) const {
    for (std::int64_t entry = offsets_.data()[row]; entry < offsets_.data()[row + 1]; ++entry) {
      visit(std::int64_t{columns_.data()[entry]}, value_of(values_.data() + entry));
    }
  }

  /// Calls `visit(row, column, value)` for each entry, row by row.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::int64_t row = 0; row + 1 < offsets_.size(); ++row) {
      for_each_in(row, [&](std::int64_t column, T value) { visit(row, column, value); });
    }
  }

  /// The value that is stored at a place, or null.
  [[nodiscard]] const T* find(std::int64_t row, std::int64_t column) const {
    const Index* end = columns_.data() + offsets_.data()[row + 1];
    const Index* found = std::lower_bound(columns_.data() + offsets_.data()[row], end, column);
    return found != end && *found == column ? values_.data() + (found - columns_.data()) : nullptr;
  }

  [[nodiscard]] bool has_column(Index column) const {
    return std::ranges::find(columns_.span(), column) != columns_.span().end();
  }

 private:
  Tensor<const Index> offsets_;
  Tensor<const Index> columns_;
  Tensor<const T> values_;
};

/// The rows of any sparse or dense matrix.
template <class A>
auto host_rows(const A& a) {
  if constexpr (SparseOperand<A>) {
    return HostRows<element_t<A>, index_t<A>>(to_csr(a));
  } else {
    return HostRows<element_t<A>, std::int64_t>(to_csr<std::int64_t>(a));
  }
}

/// The entries of any sparse matrix, with no offset for each of very many empty rows.
template <class T, class Index>
class HostEntries {
 public:
  template <SparseOperand A>
  HostEntries(const char* op, const A& a) : rows_(compact_rows(op, a, numbers_)) {}

  /// Calls `visit(row, column, value)` for each entry, row by row.
  template <class Visit>
  void for_each(Visit visit) const {
    rows_.for_each([&](std::int64_t line, std::int64_t column, T value) {
      visit(numbers_ ? std::int64_t{(*numbers_)(line)} : line, column, value);
    });
  }

  /// The value that is stored at a place, or null.
  [[nodiscard]] const T* find(std::int64_t row, std::int64_t column) const {
    if (!numbers_) return rows_.find(row, column);
    const Index* const end = numbers_->data() + numbers_->size();
    const Index* const found = std::lower_bound(numbers_->data(), end, row);
    return found != end && *found == row ? rows_.find(found - numbers_->data(), column) : nullptr;
  }

 private:
  template <SparseOperand A>
  static auto compact_rows(const char* op, const A& a, [[maybe_unused]] std::optional<Tensor<const Index>>& numbers) {
    if constexpr (format_of<A> == Format::csr) {
      return a;
    } else {
      const auto compact = compact_lines_of<Format::csr>(op, a);
      if (compact.numbers) numbers = contiguous_on_host(*compact.numbers);
      return from_lines<Format::csr>(op, compact.matrix);
    }
  }

  /// If rows were left out, the numbers of the others.
  std::optional<Tensor<const Index>> numbers_;
  HostRows<T, Index> rows_;
};

/// Whether a file's values are whole numbers, which are never rounded, or real ones.
enum class ValueKind : std::uint8_t { whole, real };

template <class T>
bool is_finite_element(T value) {
  return IsFinite{}(static_cast<compute_t<T>>(value));
}

/// Whether adding two numbers gives neither an integer that wraps, nor an infinity, nor a whole number rounded.
template <class T>
bool holds_sum(T left, T right, ValueKind kind) {
  if constexpr (Integer<T>) {
    return !add_overflows(left, right, left);
  } else if constexpr (Complex<T>) {
    return holds_sum(left.real(), right.real(), kind) && holds_sum(left.imag(), right.imag(), kind);
  } else {
    const auto first = static_cast<double>(left);
    const auto second = static_cast<double>(right);
    const auto sum = static_cast<double>(static_cast<T>(left + right));
    if (kind == ValueKind::whole) return std::same_as<T, bool> || (sum - first == second && sum - second == first);
    return std::isfinite(sum) || !std::isfinite(first) || !std::isfinite(second);
  }
}

/// The error gives the place from 1.
template <class T>
[[noreturn, gnu::noinline]] void refuse_sum(const std::string& context, std::int64_t row, std::int64_t column) {
  fail<TypeError>("{}: {} cannot hold the sum of the entries at row {}, column {}{}", context, dtype_of<T>, row + 1,
                  column + 1, wider_type_hint<T>("0"));
}

/// Adds a repeated entry's value to a total. Throws TypeError unless `T` holds the sum.
template <class T>
T add_repeat(const std::string& context, std::int64_t row, std::int64_t column, T total, T value, ValueKind kind) {
  if (!holds_sum(total, value, kind)) refuse_sum<T>(context, row, column);
  return static_cast<T>(total + value);
}

/// Throws TypeError unless `T` held the sums when a file's repeated entries were added up to make `merged`, which
/// follows `rows_before` others. `for_each_listed(visit)` calls `visit(row, column, value)` for each of the `listed`
/// entries.
template <class T, class Index, class ForEach>
void check_repeats(const std::string& context, const Tensor<T, Csr<Host, Index>>& merged, std::int64_t rows_before,
                   std::int64_t listed, ValueKind kind, ForEach for_each_listed) {
  if (merged.nnz() == listed) return;
  const HostRows<T, Index> rows(merged);
  const T* first = merged.values().data();
  if (Inexact<T> && kind == ValueKind::real && std::all_of(first, first + merged.nnz(), is_finite_element<T>)) return;
  const Tensor<T> totals = allocate_tensor<T, Host>(context.c_str(), {merged.nnz()}, default_device);
  std::fill_n(totals.data(), totals.size(), T{0});
  for_each_listed([&](std::int64_t row, std::int64_t column, T value) {
    T& total = totals.data()[rows.find(row, column) - first];
    total = add_repeat(context, rows_before + row, column, total, value, kind);
  });
}

/// A file's list of entries as CSR. Throws TypeError unless `T` holds the sums of those that are repeated.
template <class T, class Index>
Tensor<T, Csr<Host, Index>> merge_repeats(const std::string& context, const Tensor<T, Coo<Host, Index>>& listed,
                                          ValueKind kind) {
  Tensor<T, Csr<Host, Index>> matrix = to_csr(listed);
  check_repeats(context, matrix, 0, listed.nnz(), kind, [&](auto visit) {
    const Index* rows = listed.row_indices().data();
    const Index* columns = listed.column_indices().data();
    const T* values = listed.values().data();
    for (std::int64_t entry = 0; entry < listed.nnz(); ++entry) visit(rows[entry], columns[entry], values[entry]);
  });
  return matrix;
}

/// The entries of rows, in any order and with repeats, which follow `rows_before` others in a file. Throws likewise.
template <class T, class Index>
Tensor<T, Csr<Host, Index>> merge_rows(const std::string& context, const Shape& shape, std::int64_t rows_before,
                                       const Tensor<Index>& offsets, const Tensor<Index>& columns,
                                       const Tensor<T>& values, ValueKind kind) {
  Tensor<T, Csr<Host, Index>> matrix = csr(shape, offsets, columns, values);
  check_repeats(context, matrix, rows_before, values.size(), kind, [&](auto visit) {
    for (std::int64_t row = 0; row < shape[0]; ++row) {
      for (Index entry = offsets.data()[row]; entry < offsets.data()[row + 1]; ++entry)
        visit(row, columns.data()[entry], values.data()[entry]);
    }
  });
  return matrix;
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan::detail
