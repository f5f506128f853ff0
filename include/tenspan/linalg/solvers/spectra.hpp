#pragma once

// A few eigenvalues or singular values of a large matrix, on the host.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

#include "tenspan/linalg/solvers/eigen_search.hpp"
#include "tenspan/linalg/solvers/factored.hpp"

namespace tenspan {
namespace linalg::inline TENSPAN_BUILD {

/// The options of `eigsh`.
struct EigshOptions {
  /// The end of the spectrum to look at.
  Which which = Which::largest_magnitude;
  /// Looks for the eigenvalues nearest to this number instead. It factors the matrix, so that cannot be a callable.
  std::optional<double> sigma{};
  /// The residual of each pair, as a fraction of its value. Zero means as small as rounding allows.
  double rtol = 0;
  /// It gives up at the first restart after so many products. By default a hundred for each row, and at least 10,000.
  std::optional<std::int64_t> max_iterations{};
  /// The vectors between restarts, which must be more than `count + 1`. By default `2 * count + 24`.
  std::optional<std::int64_t> basis_size{};
};

/// The options of `svds`, which mean what those of `eigsh` do for `A^H A`.
struct SvdsOptions {
  /// See `EigshOptions`.
  double rtol = 0;
  /// See `EigshOptions`.
  std::optional<std::int64_t> max_iterations{};
  /// See `EigshOptions`.
  std::optional<std::int64_t> basis_size{};
};

}  // namespace linalg::inline TENSPAN_BUILD

namespace detail::inline TENSPAN_BUILD {

template <class T>
using HostProduct = typename SpectralProblem<T>::Product;

template <class T>
SpectralProblem<T> spectral_problem(const char* op, HostProduct<T> product, SpectralForm form, std::int64_t size,
                                    std::int64_t count, const linalg::EigshOptions& options) {
  if (count < 0 || count > size) fail<ValueError>("{}: cannot find {} values of a matrix that has {}", op, count, size);
  const std::int64_t basis_size = options.basis_size.value_or(2 * count + 24);
  const std::int64_t limit = options.max_iterations.value_or(std::max<std::int64_t>(100 * size, 10'000));
  require_tolerance(op, "rtol", options.rtol);
  require_at_least(op, "max_iterations", limit, 0);
  require_at_least(op, "basis_size", basis_size, std::min(count + 2, size));
  return {op, product, form, options.which, size, count, std::min(basis_size, size), options.rtol, limit};
}

/// Whether `y^H (A x)` is `(B y)^H x` for random vectors, as it is if `B` is the adjoint of `A`. Sets the `gain` of
/// `A`.
template <class T>
bool are_adjoint(const char* op, const Shape& shape, HostProduct<T> a, HostProduct<T> b, double& gain) {
  ProbeSource probes;
  const Tensor<T> x = probes.next<T>(op, shape[1]);
  const Tensor<T> y = probes.next<T>(op, shape[0]);
  const Tensor<T> of_x = cloned(op, y);
  const Tensor<T> of_y = cloned(op, x);
  a(x, of_x);
  b(y, of_y);
  gain = std::max(length_of(of_x), length_of(of_y));
  if (!std::isfinite(length_of(of_x) + length_of(of_y)))
    fail<LinalgError>("{}: the matrix holds a NaN or an infinity", op);
  return std::abs(inner_product_of(y, of_x) - inner_product_of(of_y, x)) <= half_precision<T> * gain;
}

template <class T>
Shape shape_of_operator(const char* op, const linalg::LinearOperator<T>& a) {
  if (!a.shape()) fail<ValueError>("{}: a callable needs a shape: pass LinearOperator(shape, product)", op);
  return *a.shape();
}

/// The factors of `A - sigma I`. If `sigma` is an eigenvalue, it moves down just far enough.
template <class T>
SharedFactors<T> factor_near(const ValuedLines<T>& a, double sigma, double norm) {
  const double size = std::max(norm, std::abs(sigma));
  for (double nudge = 0;; nudge = std::max(32 * nudge, 64.0 * epsilon<T>)) {
    try {
      ValuedLines<T> shifted =
          with_shifted_diagonal(a, T(static_cast<real_t<T>>(nudge * (size > 0 ? size : 1) - sigma)));
      return factor_sparse_lu("eigsh", shifted);
    } catch (const LinalgError&) {
      if (nudge > half_precision<T>) throw;
    }
  }
}

template <class T>
linalg::EigenResult<real_t<T>, T> eigenpairs_of(const linalg::LinearOperator<T>& a, std::int64_t count,
                                                const linalg::EigshOptions& options,
                                                FunctionRef<ValuedLines<T>()> rows_of) {
  const Shape shape = shape_of_operator("eigsh", a);
  require_square_matrix("eigsh", shape);
  RepeatedProduct<T, Host> matrix(a);
  const auto times_matrix = [&](const Tensor<T>& x, const Tensor<T>& y) { matrix(x, y); };
  auto problem = spectral_problem<T>("eigsh", times_matrix, SpectralForm::plain, shape[0], count, options);
  if (double gain = 0; !are_adjoint<T>("eigsh", shape, times_matrix, times_matrix, gain))
    fail<ValueError>("eigsh: the matrix is not {}", Complex<T> ? "Hermitian" : "symmetric");
  if (!options.sigma) return EigenSearch<T>::find(problem, times_matrix);

  if (!std::isfinite(static_cast<real_t<T>>(*options.sigma))) fail<ValueError>("eigsh: sigma is {}", *options.sigma);
  if (options.which != linalg::Which::largest_magnitude) fail<ValueError>("eigsh: give sigma or which, not both");
  double norm = 0;
  const SharedFactors<T> factors = naming_lack_of_memory("eigsh", "the factors", [&] {
    const ValuedLines<T> rows = rows_of();
    norm = largest_line_sum(rows);
    return factor_near(rows, *options.sigma, norm);
  });
  const auto times_inverse = [&](const Tensor<T>& x, const Tensor<T>& y) {
    tenspan::copy(x, into(y));
    factors->solve(y.data());
  };
  problem.product = times_inverse;
  problem.form = SpectralForm::inverse;
  return EigenSearch<T>::find(problem, times_matrix, norm);
}

/// For a matrix that is not wide. The eigenvectors of `A^H A` span the right vectors, and the dense SVD of their image
/// gives values that have not been squared.
template <class T>
linalg::SvdResult<T> singular_triples_of(const Shape& shape, HostProduct<T> forward, HostProduct<T> backward,
                                         std::int64_t count, const linalg::SvdsOptions& options) {
  double gain = 0;
  const auto image = allocate_tensor<T, Host>("svds", shape[0], default_device);
  const auto squared = [&](const Tensor<T>& x, const Tensor<T>& y) {
    forward(x, image);
    divide_vector(image, gain);
    backward(image, y);
    divide_vector(y, gain);
  };
  const auto problem = spectral_problem<T>(
      "svds", squared, SpectralForm::squared, shape[1], count,
      {linalg::Which::largest, std::nullopt, options.rtol, options.max_iterations, options.basis_size});
  if (!are_adjoint<T>("svds", shape, forward, backward, gain))
    fail<ValueError>("svds: the second callable is not the adjoint of the first");
  const Tensor<T> right = cloned("svds", EigenSearch<T>::find(problem, squared).eigenvectors.transpose());
  const auto images = allocate_tensor<T, Host>("svds", {count, shape[0]}, default_device);
  for (std::int64_t row = 0; row < count; ++row) forward(right.slice(row), images.slice(row));
  const auto small = linalg::svd(images.transpose());
  return {small.u, small.s, tenspan::matmul(small.vh, conjugated(right))};
}

template <class T>
linalg::SvdResult<T> singular_triples_of(const linalg::LinearOperator<T>& a, std::int64_t count,
                                         const linalg::SvdsOptions& options) {
  RepeatedProduct<T, Host> matrix(a);
  matrix.require_adjoint("svds");
  const Shape shape = shape_of_operator("svds", a);
  const auto forward = [&](const Tensor<T>& x, const Tensor<T>& y) { matrix(x, y); };
  const auto backward = [&](const Tensor<T>& x, const Tensor<T>& y) { matrix.adjoint(x, y); };
  if (shape[0] >= shape[1]) return singular_triples_of<T>(shape, forward, backward, count, options);
  const auto turned = singular_triples_of<T>({shape[1], shape[0]}, backward, forward, count, options);
  return {cloned("svds", conjugated(turned.vh.transpose())), turned.s,
          cloned("svds", conjugated(turned.u.transpose()))};
}

}  // namespace detail::inline TENSPAN_BUILD

namespace linalg::inline TENSPAN_BUILD {

/// Finds `count` eigenvalues of a symmetric or Hermitian matrix, ascending and with their repeats, and their vectors.
/// `a` is a matrix with both triangles, or a `LinearOperator`. Throws ValueError if it is not symmetric, and
/// ConvergenceError.
template <class A, class T = typename A::value_type>
EigenResult<detail::real_t<T>, T> eigsh(const A& a, std::int64_t count, const EigshOptions& options = {}) {
  return detail::eigenpairs_of<T>(detail::as_operator<T, Host>("eigsh", a), count, options,
                                  [&]() -> detail::ValuedLines<T> {
                                    if constexpr (detail::MatrixOfAnyLayout<A>) {
                                      return detail::square_rows<T, Host>("eigsh", a);
                                    } else {
                                      detail::fail<ValueError>("eigsh: sigma needs a matrix, and not a LinearOperator");
                                    }
                                  });
}

/// Finds the `count` largest singular values, descending, and their vectors. `a` is a matrix, or a `LinearOperator`
/// with an adjoint. Throws ConvergenceError.
template <class A, class T = typename A::value_type>
SvdResult<T> svds(const A& a, std::int64_t count, const SvdsOptions& options = {}) {
  return detail::singular_triples_of<T>(detail::as_operator<T, Host>("svds", a), count, options);
}

}  // namespace linalg::inline TENSPAN_BUILD
}  // namespace tenspan
