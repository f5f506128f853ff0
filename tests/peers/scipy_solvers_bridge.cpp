// The sparse solvers, on arrays that arrive as the handles of bridge.cpp.

#include <cstdint>
#include <string>
#include <string_view>

#include "tenspan/core/any_tensor.hpp"
#include "tenspan/linalg.hpp"
#include "tenspan/sparse.hpp"

namespace ts = tenspan;
namespace la = ts::linalg;

namespace {

using Matrix = ts::Tensor<const double, ts::Csr<>>;

/// As scipy_solvers_test.py declares it.
struct Request {
  const char* method;
  /// The name of a preconditioner, or of an end of the spectrum.
  const char* variant;
  std::int64_t rows;
  std::int64_t columns;
  const ts::AnyTensor* arrays[3];
  /// The right-hand side if there is one, and then room for the results.
  const ts::AnyTensor* operands[3];
  double rtol;
  /// The damping, or sigma.
  double shift;
  /// The iterations, or the factors' entries.
  std::int64_t count;

  [[nodiscard]] ts::Tensor<double> operand(int index) const { return operands[index]->as<double>(); }
};

la::LinearOperator<double> preconditioner_for(const Matrix& a, std::string_view name) {
  if (name == "Jacobi") return la::Jacobi(a);
  if (name == "IncompleteCholesky") return la::IncompleteCholesky(a);
  if (name == "IncompleteLu") return la::IncompleteLu(a);
  return {};
}

void iterate(Request& request, std::string_view method, const Matrix& a) {
  const la::IterativeOptions<double> options{
      .rtol = request.rtol, .damp = request.shift, .preconditioner = preconditioner_for(a, request.variant)};
  const ts::Tensor<double> b = request.operand(0);
  const auto result = method == "cg"         ? la::cg(a, b, options)
                      : method == "bicgstab" ? la::bicgstab(a, b, options)
                      : method == "gmres"    ? la::gmres(a, b, options)
                                             : la::lsqr(a, b, options);
  ts::copy(result.solution, ts::into(request.operand(1)));
  request.count = result.iterations;
}

void solve_with(Request& request, const auto& factors) {
  factors.solve(request.operand(0), ts::into(request.operand(1)));
  request.count = factors.nnz();
}

void find_eigenpairs(const Request& request, const Matrix& a) {
  const std::string_view variant = request.variant;
  la::EigshOptions options;
  if (variant == "LA") options.which = la::Which::largest;
  if (variant == "SA") options.which = la::Which::smallest;
  if (variant == "sigma") options.sigma = request.shift;
  const auto [values, vectors] = la::eigsh(a, request.operand(0).size(), options);
  ts::copy(values, ts::into(request.operand(0)));
  ts::copy(vectors, ts::into(request.operand(1)));
}

void find_singular_triples(const Request& request, const Matrix& a) {
  const auto [u, s, vh] = la::svds(a, request.operand(1).size());
  ts::copy(u, ts::into(request.operand(0)));
  ts::copy(s, ts::into(request.operand(1)));
  ts::copy(vh, ts::into(request.operand(2)));
}

void serve(Request& request) {
  const Matrix a = ts::wrap_csr({request.rows, request.columns}, request.arrays[0]->as<const std::int32_t>(),
                                request.arrays[1]->as<const std::int32_t>(), request.arrays[2]->as<const double>());
  const std::string_view method = request.method;
  if (method == "SparseCholesky") return solve_with(request, la::SparseCholesky(a));
  if (method == "SparseLu") return solve_with(request, la::SparseLu(a));
  if (method == "IncompleteCholesky") return solve_with(request, la::IncompleteCholesky(a));
  if (method == "IncompleteLu") return solve_with(request, la::IncompleteLu(a));
  if (method == "eigsh") return find_eigenpairs(request, a);
  if (method == "svds") return find_singular_triples(request, a);
  iterate(request, method, a);
}

}  // namespace

/// Gives the error's message, or null.
extern "C" const char* run_solver(void* request) try {
  serve(*static_cast<Request*>(request));
  return nullptr;
} catch (const ts::Error& error) {
  static std::string message;
  message = error.what();
  return message.c_str();
}
