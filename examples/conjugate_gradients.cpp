// Solves A x = 1 by conjugate gradients, for a symmetric positive definite matrix in a Matrix Market file. It then
// solves again with a preconditioner, and by factoring the matrix.
//
//   conjugate_gradients FILE.mtx

#include <cstdio>
#include <string>
#include <tenspan/io/matrix_market.hpp>
#include <tenspan/linalg.hpp>
#include <tenspan/sparse.hpp>

namespace ts = tenspan;
namespace la = ts::linalg;

namespace {

using Matrix = ts::Tensor<double, ts::Csr<>>;
using Vector = ts::Tensor<double>;

constexpr double tolerance = 1e-8;

/// `cg` sees only the matrix's products, and so cannot check this itself.
void check_symmetric(const Matrix& a) {
  if (a.extent(0) != a.extent(1) || a.extent(0) == 0) {
    throw ts::ShapeError("the matrix has shape " + to_string(a.shape()) + "; need a square one, of one row or more");
  }
  const double asymmetry = ts::norm((a - ts::to_csr(a.transpose())).values()).item();
  if (!(asymmetry <= 1e-12 * ts::norm(a.values()).item()))
    throw ts::ValueError("the matrix is not finite and symmetric");
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 2 || arguments[1][0] == '-') {
    std::fputs("usage: conjugate_gradients FILE.mtx\n", stderr);
    return 2;
  }
  const Matrix a = ts::io::load_matrix_market<double>(arguments[1]);
  check_symmetric(a);
  std::printf("matrix: %s with %s entries\n", to_string(a.shape()).c_str(), std::to_string(a.nnz()).c_str());

  const Vector b = ts::ones<double>({a.extent(0)});
  const auto plain = la::cg(a, b, {.rtol = tolerance});
  std::printf("steps: %s\nrelative residual: %.2e\n", std::to_string(plain.iterations).c_str(),
              plain.residual / ts::norm(b).item());

  const auto helped = la::cg(a, b, {.rtol = tolerance, .preconditioner = la::IncompleteCholesky(a)});
  std::printf("steps with a preconditioner: %s\n", std::to_string(helped.iterations).c_str());

  const Vector exact = la::SparseCholesky(a).solve(b);
  std::printf("relative distance from the direct solution: %.2e\n",
              ts::norm(helped.solution - exact).item() / ts::norm(exact).item());
  return 0;
} catch (const ts::Error& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
