// The worked examples for the sparse solvers.
#pragma once

#include "linalg_cases.hpp"

namespace tenspan_test {

/// Each ends in one step, with no rounding.
inline std::vector<Case> iterative_cases() {
  const Array definite = two_by_two({4, 2, 2, 2});
  const Array diagonal = two_by_two({4, 0, 0, 2});
  const Arrays one_step{line({1, 2}), scalar(1), scalar(0), scalar(0)};
  const Arrays along_an_axis{line({2, 0}), scalar(1), scalar(0), scalar(0)};
  return {{"LinalgCg", {diagonal, line({4, 4})}, {{"preconditioner", "jacobi"}}, one_step},
          {"LinalgCg", {definite, line({8, 6})}, {{"preconditioner", "incomplete_cholesky"}}, one_step},
          {"LinalgCg",
           {definite, line({3, 4})},
           {{"max_iterations", 0}, {"throws", 0}},
           {line({0, 0}), scalar(0), scalar(5), scalar(1)}},
          {"LinalgBicgstab", {two_by_two({4, 1, 0, 2}), line({6, 4})}, {{"preconditioner", "incomplete_lu"}}, one_step},
          {"LinalgGmres", {diagonal, line({4, 4}), line({1, 0})}, {{"restart", 1}}, one_step},
          {"LinalgLsqr", {{{{3, 2}, {4, 0, 0, 2, 0, 0}}}, line({8, 0, 0})}, {}, along_an_axis}};
}

inline std::vector<Case> sparse_factor_cases() {
  const Array definite = two_by_two({4, 2, 2, 2});
  const Array diagonal = two_by_two({4, 0, 0, -2});
  const Array first_axis{{2, 1}, {1, 0}};
  const Array second_axis{{2, 1}, {0, 1}};
  return {{"LinalgSparseSolve", {line({8, 6}), definite}, {}, {line({1, 2}), scalar(4)}},
          {"LinalgSparseSolve", {line({8, 6}), definite}, {{"method", "cholesky"}}, {line({1, 2}), scalar(3)}},
          {"LinalgEigsh", {diagonal}, {{"count", 1}, {"which", "smallest"}}, {line({-2}), second_axis}},
          {"LinalgEigsh", {diagonal}, {{"count", 1}, {"sigma", 3}}, {line({4}), first_axis}},
          {"LinalgSvds", {diagonal}, {{"count", 1}}, {first_axis, line({4}), {{1, 2}, {1, 0}}}}};
}

}  // namespace tenspan_test
