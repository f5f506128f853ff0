#include "runtime/all_cases.hpp"
#include "tenspan/linalg/solvers/convergence.hpp"

namespace tenspan_test {
namespace {

TEST(SolverOperators, KeepTheLastGoodFactorsAndTheFirstAnalysis) {
  const ts::Operator solve = ts::operators().resolve(
      "LinalgSparseSolve", {{"method", "cholesky"}, {"keep_factors", 1}, {"reuse_analysis", 1}});
  const auto sparse = [](Values values) { return in_layout(any_of(two_by_two(std::move(values))), "csc"); };
  const AnyTensor b = any_of(line({8, 6}));
  EXPECT_ERROR(ValueError, solve({b}), "needs the matrix");
  solve({b, sparse({4, 2, 2, 2})});
  solve({b, sparse({4, 0, 0, 1})});
  EXPECT_ERROR(LinalgError, solve({b, sparse({1, 2, 2, 1})}), "not positive definite");
  const Tensors kept = solve({b});
  EXPECT_TRUE(holds(view_of(kept[0]), {2}, {2, 6}));
  EXPECT_TRUE(holds(view_of(kept[1]), {}, {3}));
}

TEST(SolverOperators, ThrowUnlessTheyConverge) {
  const Tensors system{any_of(two_by_two({4, 2, 2, 2})), any_of(line({8, 6}))};
  EXPECT_ERROR(ConvergenceError, ts::operators().call("LinalgCg", system, {{"max_iterations", 1}}), "converge");
  EXPECT_ERROR(ValueError, ts::operators().call("LinalgGmres", system, {{"preconditioner", "ssor"}}), "'jacobi'");
}

}  // namespace
}  // namespace tenspan_test
