#pragma once

// The table's entries for sparse factorisations. Each is given a square matrix by sorted rows, which it may change.

#include <memory>

#include "tenspan/cpu/solvers/cholesky.hpp"
#include "tenspan/cpu/solvers/hermitian.hpp"
#include "tenspan/cpu/solvers/incomplete.hpp"
#include "tenspan/cpu/solvers/lu.hpp"

namespace tenspan::detail {

/// These entries take the standard containers, so the library serves only the files that lay those out as it does.
template <class T>
inline constexpr Builds sparse_factor_builds = plain_loops<T>.only_if(TENSPAN_HAS_INSTANCES != 0);

template <class T>
struct SparseCholeskyDriver {
  static constexpr Builds builds = sparse_factor_builds<T>;
  std::shared_ptr<const Supernodes> (*analyse)(ValuedLines<T>& a);
  /// It sets `nodes` if that is null.
  SharedFactors<T> (*factor)(const char* op, ValuedLines<T>& a, std::shared_ptr<const Supernodes>& nodes);
};

template <class T>
struct SparseLuDriver {
  static constexpr Builds builds = sparse_factor_builds<T>;
  SharedFactors<T> (*factor)(const char* op, ValuedLines<T>& a);
};

template <class T>
struct IncompleteDriver {
  static constexpr Builds builds = sparse_factor_builds<T>;
  SharedFactors<T> (*factor)(const char* op, ValuedLines<T>& a, bool is_definite);
};

inline namespace TENSPAN_BUILD {

template <class T>
constexpr SparseCholeskyDriver<T> fill(Target /*target*/, SparseCholeskyDriver<T> /*entry*/) {
  return {[](ValuedLines<T>& a) {
            if (!for_each_mirrored_pair(a, [](const auto&... /*pair*/) {})) a = overlaid_lines(a, transposed_lines(a));
            return std::make_shared<const Supernodes>(SupernodeFinder::analyse(a));
          },
          [](const char* op, ValuedLines<T>& a, std::shared_ptr<const Supernodes>& nodes) -> SharedFactors<T> {
            complete_hermitian(op, a);
            if (nodes == nullptr) nodes = std::make_shared<const Supernodes>(SupernodeFinder::analyse(a));
            return std::make_shared<const SupernodalFactor<T>>(op, a, nodes);
          }};
}

template <class T>
constexpr SparseLuDriver<T> fill(Target /*target*/, SparseLuDriver<T> /*entry*/) {
  return {[](const char* op, ValuedLines<T>& a) -> SharedFactors<T> {
    require_finite_entries(op, a);
    return RefinedLu<T>::of(op, a);
  }};
}

template <class T>
constexpr IncompleteDriver<T> fill(Target /*target*/, IncompleteDriver<T> /*entry*/) {
  return {[](const char* op, ValuedLines<T>& a, bool is_definite) -> SharedFactors<T> {
    is_definite ? complete_hermitian(op, a) : require_finite_entries(op, a);
    return std::make_shared<const IncompleteFactors<T>>(op, a, is_definite);
  }};
}

template <class T>
std::shared_ptr<const Supernodes> analyse_cholesky(ValuedLines<T>& a) {
  if constexpr (TENSPAN_HOST_PASS) return chosen<SparseCholeskyDriver<T>>().analyse(a);
  return nullptr;
}

template <class T>
SharedFactors<T> factor_sparse_cholesky(const char* op, ValuedLines<T>& a, std::shared_ptr<const Supernodes>& nodes) {
  if constexpr (TENSPAN_HOST_PASS) return chosen<SparseCholeskyDriver<T>>().factor(op, a, nodes);
  return nullptr;
}

template <class T>
SharedFactors<T> factor_sparse_lu(const char* op, ValuedLines<T>& a) {
  if constexpr (TENSPAN_HOST_PASS) return chosen<SparseLuDriver<T>>().factor(op, a);
  return nullptr;
}

template <class T>
SharedFactors<T> factor_incompletely(const char* op, ValuedLines<T>& a, bool is_definite) {
  if constexpr (TENSPAN_HOST_PASS) return chosen<IncompleteDriver<T>>().factor(op, a, is_definite);
  return nullptr;
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan::detail
