#include <memory>
#include <optional>
#include <tuple>
#include <typeinfo>

#include "sparse_table.hpp"
#include "tenspan/linalg.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

namespace {

/// Compressed rows serve for every sparse layout, so that the solvers are compiled for few.
template <class T, class Storage>
auto matrix_in(const SparseInputs<T, Storage>& in, std::int64_t input) {
  return from_lines<Format::csr>("linalg", lines_of<Format::csr>("linalg", in.sparse(input)));
}

template <class T>
Array<const T> matrix_in(const Inputs<T>& in, std::int64_t input) {
  return in[input];
}

/// Adds kernels for a first input that is dense, or sparse in any layout of a matrix.
template <class Function>
void add_for_any_matrix(const Table& table, std::string_view signature, std::string_view documentation,
                        Function function) {
  table.add<sparse_types>(signature, documentation, function);
  add_sparse<sparse_types, Where::first>(table, MatrixStorages{}, signature.substr(0, signature.find('(')), "",
                                         function);
}

template <class A>
[[gnu::noinline]] linalg::LinearOperator<element_t<A>, Here> named_preconditioner(const Arguments& in, const A& a) {
  if (!in.has("preconditioner")) return {};
  const int kind = in.choice("preconditioner", {"none", "jacobi", "incomplete_cholesky", "incomplete_lu"});
  if (kind == 1) return linalg::Jacobi(a);
  if (kind == 2) return linalg::IncompleteCholesky(a);
  if (kind == 3) return linalg::IncompleteLu(a);
  return {};
}

template <template <class, class> class Method, class T>
[[gnu::noinline]] auto iterate_with(const char* op, const Inputs<T>& in, const linalg::LinearOperator<T, Here>& a,
                                    const linalg::LinearOperator<T, Here>& preconditioner) {
  linalg::IterativeOptions<T, Here> options{.rtol = in.real("rtol"),
                                            .atol = in.real("atol"),
                                            .max_iterations = in.optional_integer("max_iterations"),
                                            .preconditioner = preconditioner,
                                            .throws = in.flag("throws")};
  if (in.has("restart")) options.restart = in.integer("restart");
  if (in.has("damp")) options.damp = in.real("damp");
  if (in.has(2)) options.guess = in[2];
  const auto result = solve_iteratively<Method>(op, a, in.span(1), options);
  return std::tuple(result.solution, full<std::int64_t, Here>({}, result.iterations, in.place()),
                    full<T, Here>({}, static_cast<T>(result.residual), in.place()),
                    full<std::int32_t, Here>({}, static_cast<int>(result.reason), in.place()));
}

template <template <class, class> class Method, class Given>
auto iterate_by(const char* op, const Given& in) {
  const auto a = matrix_in(in, 0);
  return iterate_with<Method>(op, in, linalg::LinearOperator(a, op), named_preconditioner(in, a));
}

#define TENSPAN_ITERATES(name, attributes)                                                     \
  name "(a, b, guess?; rtol: float = 1e-5, atol: float = 0, max_iterations?: int, " attributes \
       ", throws: int = 1)"                                                                    \
       " -> x, iterations, residual, reason"

void add_iterative(const Table& table) {
  add_for_any_matrix(table, TENSPAN_ITERATES("LinalgCg", "preconditioner: string = 'none'"), "`linalg::cg`",
                     [](const auto& in) { return iterate_by<ConjugateGradients>("cg", in); });
  add_for_any_matrix(table, TENSPAN_ITERATES("LinalgBicgstab", "preconditioner: string = 'none'"), "`linalg::bicgstab`",
                     [](const auto& in) { return iterate_by<StabilisedBiconjugateGradients>("bicgstab", in); });
  add_for_any_matrix(table, TENSPAN_ITERATES("LinalgGmres", "restart: int = 30, preconditioner: string = 'none'"),
                     "`linalg::gmres`", [](const auto& in) { return iterate_by<MinimalResiduals>("gmres", in); });
  add_for_any_matrix(table, TENSPAN_ITERATES("LinalgLsqr", "damp: float = 0"), "`linalg::lsqr`",
                     [](const auto& in) { return iterate_by<BidiagonalLeastSquares>("lsqr", in); });
}

#undef TENSPAN_ITERATES

#if TENSPAN_CUDA_KERNELS

void add_host_solvers(const Table& /*table*/) {}

#else

template <class T>
struct KeptSparseFactors {
  SparseFactorisation<T, Host> factors;
  std::optional<linalg::CholeskyAnalysis> analysis;
};

/// Null if no earlier call kept any.
template <class T>
std::shared_ptr<KeptSparseFactors<T>> earlier_factors(const Arguments& in) {
  Call& call = ContextAccess::call(in.context());
  const StateSlot slot = call.state();
  call.release_state();
  if (slot.value != nullptr && *slot.type != typeid(KeptSparseFactors<T>))
    fail<TypeError>("{}: the factored matrix is of another type", in.name());
  return std::static_pointer_cast<KeptSparseFactors<T>>(slot.value);
}

template <class A, class T = element_t<A>>
[[gnu::noinline]] KeptSparseFactors<T> factor_sparse(const Arguments& in, const A& a) {
  if (in.choice("method", {"lu", "cholesky"}) == 0) return {linalg::SparseLu(a), std::nullopt};
  const auto earlier = in.flag("reuse_analysis") ? earlier_factors<T>(in) : nullptr;
  const auto factors = earlier != nullptr ? linalg::SparseCholesky(a, *earlier->analysis) : linalg::SparseCholesky(a);
  return {factors, factors.analysis()};
}

/// It sets the outputs itself, so that a call which fails leaves the earlier factors.
template <class T, class Storage>
std::tuple<> solve_sparse(const SparseInputs<T, Storage>& in) {
  using Kept = KeptSparseFactors<T>;
  const auto own = in.has(1) ? std::make_shared<Kept>(factor_sparse(in, matrix_in(in, 1))) : earlier_factors<T>(in);
  if (own == nullptr)
    fail<ValueError>("{}: it needs the matrix, unless an earlier call with keep_factors gave one", in.name());
  append<void>(in.context(), std::tuple(own->factors.solve(in.span(0)), full<std::int64_t>({}, own->factors.nnz())));
  if (in.has(1) && in.flag("keep_factors")) ContextAccess::call(in.context()).state() = {own, &typeid(Kept)};
  return {};
}

linalg::EigshOptions eigsh_options(const Arguments& in) {
  return {static_cast<linalg::Which>(in.choice("which", {"largest_magnitude", "largest", "smallest"})),
          in.optional_real("sigma"), in.real("rtol"), in.optional_integer("max_iterations"),
          in.optional_integer("basis_size")};
}

linalg::SvdsOptions svds_options(const Arguments& in) {
  return {in.real("rtol"), in.optional_integer("max_iterations"), in.optional_integer("basis_size")};
}

void add_host_solvers(const Table& table) {
  add_sparse<sparse_types, Where::second>(
      table, MatrixStorages{},
      "LinalgSparseSolve(b, a?; method: string = 'lu', keep_factors: int = 0, reuse_analysis: int = 0) -> x, entries",
      "`linalg::SparseLu` and `linalg::SparseCholesky`", [](const auto& in) { return solve_sparse(in); });
  add_for_any_matrix(table,
                     "LinalgEigsh(a; count: int, which: string = 'largest_magnitude', sigma?: float, rtol: float = 0, "
                     "max_iterations?: int, basis_size?: int) -> eigenvalues, eigenvectors",
                     "`linalg::eigsh`", [](const auto& in) {
                       const auto [values, vectors] =
                           linalg::eigsh(matrix_in(in, 0), in.integer("count"), eigsh_options(in));
                       return std::tuple(values, vectors);
                     });
  add_for_any_matrix(table,
                     "LinalgSvds(a; count: int, rtol: float = 0, max_iterations?: int, basis_size?: int) -> u, s, vh",
                     "`linalg::svds`", [](const auto& in) {
                       const auto [u, s, vh] = linalg::svds(matrix_in(in, 0), in.integer("count"), svds_options(in));
                       return std::tuple(u, s, vh);
                     });
}

#endif

}  // namespace

void add_solvers(const Table& table) {
  add_iterative(table);
  add_host_solvers(table);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
