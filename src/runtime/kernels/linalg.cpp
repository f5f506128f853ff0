#include "tenspan/linalg.hpp"

#include <memory>
#include <tuple>
#include <typeinfo>

#include "options.hpp"
#include "table.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

#if TENSPAN_CUDA_KERNELS && !TENSPAN_CUDA_LINALG

void add_linalg(const Table& /*table*/) {}

#else

namespace {

constexpr TypeSet factorable = set_of<float, double> | complexes;

template <class T>
auto with_status(const Arguments& in, const linalg::Attempt<T, Here>& tried) {
  return std::tuple(tried.result, to<Here>(tried.status, in.place()));
}

linalg::HermitianOptions triangle_of(const Arguments& in) { return {in.flag("upper")}; }

linalg::QrOptions qr_options(const Arguments& in) {
  return {static_cast<linalg::QrMode>(in.choice("mode", {"reduced", "complete", "r"}))};
}

linalg::MatrixOrder order_of(const Arguments& in) {
  const linalg::MatrixOrder all[] = {"fro", "nuc", 1, -1, 2, -2, infinity<double>, -infinity<double>};
  return all[in.choice("ord", {"fro", "nuc", "1", "-1", "2", "-2", "inf", "-inf"})];
}

void add_systems(const Table& table) {
  table.add<factorable>("LinalgSolve(a, b) -> x", "`linalg::solve`",
                        [](const auto& in) { return linalg::solve(in.span(0), in.span(1)); });
  table.add<factorable>("LinalgTrySolve(a, b) -> x, status", "`linalg::try_solve`",
                        [](const auto& in) { return with_status(in, linalg::try_solve(in.span(0), in.span(1))); });
  table.add<factorable>("LinalgInv(a) -> inverse", "`linalg::inv`",
                        [](const auto& in) { return linalg::inv(in.span(0)); });
  table.add<factorable>("LinalgTryInv(a) -> inverse, status", "`linalg::try_inv`",
                        [](const auto& in) { return with_status(in, linalg::try_inv(in.span(0))); });
  table.add<factorable>("LinalgCholesky(a; upper: int = 0) -> factor", "`linalg::cholesky`",
                        [](const auto& in) { return linalg::cholesky(in.span(0), triangle_of(in)); });
  table.add<factorable>(
      "LinalgTryCholesky(a; upper: int = 0) -> factor, status", "`linalg::try_cholesky`",
      [](const auto& in) { return with_status(in, linalg::try_cholesky(in.span(0), triangle_of(in))); });
}

void add_decompositions(const Table& table) {
  table.add<factorable>("LinalgQr(a; mode: string = 'reduced') -> q, r", "`linalg::qr`", [](const auto& in) {
    const auto [q, r] = linalg::qr(in.span(0), qr_options(in));
    return std::tuple(q, r);
  });
  table.add<factorable>("LinalgEigh(a; upper: int = 0) -> eigenvalues, eigenvectors", "`linalg::eigh`",
                        [](const auto& in) {
                          const auto [values, vectors] = linalg::eigh(in.span(0), triangle_of(in));
                          return std::tuple(values, vectors);
                        });
  table.add<factorable>("LinalgEigvalsh(a; upper: int = 0) -> eigenvalues", "`linalg::eigvalsh`",
                        [](const auto& in) { return linalg::eigvalsh(in.span(0), triangle_of(in)); });
  table.add<factorable>("LinalgSvd(a; full_matrices: int = 0) -> u, s, vh", "`linalg::svd`", [](const auto& in) {
    const auto [u, s, vh] = linalg::svd(in.span(0), {in.flag("full_matrices")});
    return std::tuple(u, s, vh);
  });
  table.add<factorable>("LinalgSvdvals(a) -> s", "`linalg::svdvals`",
                        [](const auto& in) { return linalg::svdvals(in.span(0)); });
}

void add_derived(const Table& table) {
  table.add<factorable>("LinalgPinv(a; rtol?: float) -> inverse", "`linalg::pinv`",
                        [](const auto& in) { return linalg::pinv(in.span(0), {in.optional_real("rtol")}); });
  table.add<factorable>("LinalgMatrixRank(a; tol?: float, rtol?: float) -> rank", "`linalg::matrix_rank`",
                        [](const auto& in) {
                          return linalg::matrix_rank(in.span(0), {in.optional_real("tol"), in.optional_real("rtol")});
                        });
  table.add<factorable>("LinalgMatrixNorm(a; ord: string = 'fro') -> norm", "`linalg::matrix_norm`",
                        [](const auto& in) { return linalg::matrix_norm(in.span(0), order_of(in)); });
  table.add<factorable>("LinalgCond(a; ord: string = '2') -> condition", "`linalg::cond`",
                        [](const auto& in) { return linalg::cond(in.span(0), order_of(in)); });
  table.add<factorable | set_of<std::int32_t, std::int64_t>>(
      "LinalgMatrixPower(a; exponent: int) -> power", "`linalg::matrix_power`",
      [](const auto& in) { return linalg::matrix_power(in.span(0), in.integer("exponent")); });
}

#if TENSPAN_CUDA_KERNELS

void add_host_only(const Table& /*table*/) {}

#else

template <class T>
struct Factored {
  Factorisation<T> factors;
  Tensor<const std::int64_t> rank;
};

template <class T>
Factored<T> factored(const Inputs<T>& in) {
  const TensorSpan<const T> a = in.span(1);
  const auto of_square = [&](const Factorisation<T>& factors) -> Factored<T> {
    return {factors, full<std::int64_t>(a.shape().part(0, a.rank() - 2), a.extent(-1))};
  };
  const int method = in.choice("method", {"lu", "cholesky", "ldlt", "qr", "pivoted_qr"});
  if (method == 0) return of_square(linalg::Lu<T>(a));
  if (method == 1) return of_square(linalg::Cholesky<T>(a, triangle_of(in)));
  if (method == 2) return of_square(linalg::Ldlt<T>(a, triangle_of(in)));
  const linalg::Qr<T> qr = method == 3 ? linalg::Qr<T>(a) : linalg::Qr<T>(a, linalg::pivoting);
  return {qr, qr.rank()};
}

[[gnu::noinline]] std::shared_ptr<void> kept_factors(const Arguments& in, const std::type_info& type) {
  Call& call = ContextAccess::call(in.context());
  const StateSlot slot = call.state();
  call.release_state();
  if (slot.value == nullptr)
    fail<ValueError>("{}: it needs the matrix, unless an earlier call with keep_factors gave one", in.name());
  if (*slot.type != type) fail<TypeError>("{}: the factored matrix is of another type", in.name());
  return slot.value;
}

/// It sets the outputs itself, so that a call which fails leaves the earlier factors.
template <class T>
std::tuple<> solve_factored(const Inputs<T>& in) {
  const auto own = in.has(1) ? std::make_shared<Factored<T>>(factored(in))
                             : std::static_pointer_cast<Factored<T>>(kept_factors(in, typeid(Factored<T>)));
  append<void>(in.context(), std::tuple(own->factors.solve(in.span(0)), own->rank));
  if (in.has(1) && in.flag("keep_factors")) ContextAccess::call(in.context()).state() = {own, &typeid(Factored<T>)};
  return {};
}

void add_host_systems(const Table& table) {
  table.add<factorable>(
      "LinalgSolveTriangular(a, b; lower: int = 0, unit_diagonal: int = 0) -> x", "`linalg::solve_triangular`",
      [](const auto& in) { return linalg::solve_triangular(in.span(0), in.span(1), triangular_options(in)); });
  table.add<factorable>("LinalgTrySolveTriangular(a, b; lower: int = 0, unit_diagonal: int = 0) -> x, status",
                        "`linalg::try_solve_triangular`", [](const auto& in) {
                          return with_status(
                              in, linalg::try_solve_triangular(in.span(0), in.span(1), triangular_options(in)));
                        });
  table.add<factorable>(
      "LinalgFactoredSolve(b, a?; method: string = 'lu', upper: int = 0, keep_factors: int = 0) -> x, rank",
      "`linalg::Lu` and its kin", [](const auto& in) { return solve_factored(in); });
  table.add<factorable>("LinalgLstsq(a, b; rtol?: float) -> solution, residuals, rank, singular_values",
                        "`linalg::lstsq`", [](const auto& in) {
                          const auto fit = linalg::lstsq(in.span(0), in.span(1), {in.optional_real("rtol")});
                          return std::tuple(fit.solution, fit.residuals, fit.rank, fit.singular_values);
                        });
}

void add_host_only(const Table& table) {
  add_host_systems(table);
  table.add<factorable>("LinalgDet(a) -> determinant", "`linalg::det`",
                        [](const auto& in) { return linalg::det(in.span(0)); });
  table.add<factorable>("LinalgSlogdet(a) -> sign, logabsdet", "`linalg::slogdet`", [](const auto& in) {
    const auto [sign, logarithm] = linalg::slogdet(in.span(0));
    return std::tuple(sign, logarithm);
  });
  table.add<factorable>("LinalgPivotedQr(a; mode: string = 'reduced') -> q, r, permutation",
                        "`linalg::qr` with `pivoting`", [](const auto& in) {
                          const auto [q, r, permutation] = linalg::qr(in.span(0), linalg::pivoting, qr_options(in));
                          return std::tuple(q, r, permutation);
                        });
  table.add<factorable>("LinalgEig(a) -> eigenvalues, eigenvectors", "`linalg::eig`", [](const auto& in) {
    const auto [values, vectors] = linalg::eig(in.span(0));
    return std::tuple(values, vectors);
  });
  table.add<factorable>("LinalgEigvals(a) -> eigenvalues", "`linalg::eigvals`",
                        [](const auto& in) { return linalg::eigvals(in.span(0)); });
  table.add<factorable>("LinalgExpm(a) -> exponential", "`linalg::expm`",
                        [](const auto& in) { return linalg::expm(in.span(0)); });
}

#endif

}  // namespace

void add_linalg(const Table& table) {
  add_systems(table);
  add_decompositions(table);
  add_derived(table);
  add_host_only(table);
}

#endif

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
