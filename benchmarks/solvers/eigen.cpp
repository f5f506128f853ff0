#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCholesky>
#include <memory>

#include "solvers/steps.hpp"
#include "support/contender.hpp"

namespace bench {
namespace {

using ByRows = Eigen::SparseMatrix<double, Eigen::RowMajor>;
using ByColumns = Eigen::SparseMatrix<double>;

/// The matrix is symmetric, so its arrays serve either way.
template <class Sparse>
std::shared_ptr<const Sparse> matrix_of(const Problem& problem) {
  const auto& inputs = problem.inputs;
  return std::make_shared<const Sparse>(Eigen::Map<const Sparse>(inputs[3].size(), inputs[3].size(), inputs[2].size(),
                                                                 inputs[0].data<int>(), inputs[1].data<int>(),
                                                                 inputs[2].data<double>()));
}

Eigen::Map<const Eigen::VectorXd> side_of(const Problem& problem) {
  return {problem.inputs[3].data<double>(), problem.inputs[3].size()};
}

template <class Sparse, int Triangles>
Trial cg(const Problem& problem) {
  return timed_new(problem, [a = matrix_of<Sparse>(problem), b = side_of(problem)] {
    Eigen::ConjugateGradient<Sparse, Triangles, Eigen::IdentityPreconditioner> solver(*a);
    return Eigen::VectorXd(solver.setTolerance(0).setMaxIterations(cg_steps).solve(b));
  });
}

Trial cholesky(const Problem& problem) {
  return timed_new(problem, [a = matrix_of<ByColumns>(problem), b = side_of(problem)] {
    return Eigen::VectorXd(Eigen::SimplicialLLT<ByColumns>(*a).solve(b));
  });
}

const Forms registration("Eigen", {{"cg", cg<ByRows, Eigen::Lower | Eigen::Upper>, "both triangles"},
                                   {"cg", cg<ByColumns, Eigen::Lower>, "one triangle"},
                                   {"sparse_cholesky", cholesky}});

}  // namespace
}  // namespace bench
