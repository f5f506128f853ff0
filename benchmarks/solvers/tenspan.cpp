#include "libraries/tenspan.hpp"

#include <tenspan/linalg.hpp>
#include <tenspan/sparse.hpp>

#include "solvers/steps.hpp"

namespace bench {
namespace {

namespace la = ts::linalg;

auto matrix_of(const Problem& problem) {
  const auto& inputs = problem.inputs;
  return ts::wrap_csr({inputs[3].size(), inputs[3].size()}, tenspan_view<std::int32_t>(inputs[0]),
                      tenspan_view<std::int32_t>(inputs[1]), tenspan_view<double>(inputs[2]));
}

Trial cg(const Problem& problem) {
  return timed_new(problem, [a = matrix_of(problem), b = tenspan_view<double>(problem.inputs[3])] {
    return la::cg(a, b, {.rtol = 0, .max_iterations = cg_steps, .throws = false}).solution;
  });
}

Trial cholesky(const Problem& problem) {
  return timed_new(problem, [a = matrix_of(problem), b = tenspan_view<double>(problem.inputs[3])] {
    return la::SparseCholesky(a).solve(b);
  });
}

const Forms registration("Tenspan", {{"cg", cg}, {"sparse_cholesky", cholesky}});

}  // namespace
}  // namespace bench
