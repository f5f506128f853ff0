#pragma once

// The ops that have no gradient. Given a variable, each is one compile error that says so.

#include "tenspan/autodiff/record.hpp"

namespace tenspan {
namespace detail::autodiff::inline TENSPAN_BUILD {

/// What braces give, such as a list of axes or some options.
struct Braces {
  template <class... Items>
  Braces(const Items&... /*items*/) {}
};

}  // namespace detail::autodiff::inline TENSPAN_BUILD

// It returns a variable, so that the code round it adds no second error.
#define TENSPAN_NO_GRADIENT(name)                                                                                  \
  template <class A = detail::autodiff::Braces, class B = detail::autodiff::Braces,                                \
            class C = detail::autodiff::Braces, class... More>                                                     \
    requires detail::autodiff::IsVariable<A> || detail::autodiff::IsVariable<B> || detail::autodiff::IsVariable<C> \
  auto name(const A&, const B& = {}, const C& = {}, const More&...) {                                              \
    static_assert(detail::never<A>,                                                                                \
                  #name " has no gradient: give it variable.value(), or your own with differentiable");            \
    return detail::autodiff::first_variable_t<A, B, C>();                                                          \
  }

inline namespace TENSPAN_BUILD {

TENSPAN_NO_GRADIENT(add_at)
TENSPAN_NO_GRADIENT(all)
TENSPAN_NO_GRADIENT(allclose)
TENSPAN_NO_GRADIENT(any)
TENSPAN_NO_GRADIENT(argwhere)
TENSPAN_NO_GRADIENT(array_equal)
TENSPAN_NO_GRADIENT(average)
TENSPAN_NO_GRADIENT(cdist)
TENSPAN_NO_GRADIENT(convolve)
TENSPAN_NO_GRADIENT(corrcoef)
TENSPAN_NO_GRADIENT(correlate)
TENSPAN_NO_GRADIENT(count_nonzero)
TENSPAN_NO_GRADIENT(cov)
TENSPAN_NO_GRADIENT(digitize)
TENSPAN_NO_GRADIENT(flatnonzero)
TENSPAN_NO_GRADIENT(gradient)
TENSPAN_NO_GRADIENT(histogram)
TENSPAN_NO_GRADIENT(histogram2d)
TENSPAN_NO_GRADIENT(interp)
TENSPAN_NO_GRADIENT(into)
TENSPAN_NO_GRADIENT(isclose)
TENSPAN_NO_GRADIENT(isin)
TENSPAN_NO_GRADIENT(logical_and)
TENSPAN_NO_GRADIENT(logical_not)
TENSPAN_NO_GRADIENT(logical_or)
TENSPAN_NO_GRADIENT(logical_xor)
TENSPAN_NO_GRADIENT(meshgrid)
TENSPAN_NO_GRADIENT(nanmax)
TENSPAN_NO_GRADIENT(nanmedian)
TENSPAN_NO_GRADIENT(nanmin)
TENSPAN_NO_GRADIENT(nanquantile)
TENSPAN_NO_GRADIENT(nanstd)
TENSPAN_NO_GRADIENT(nanvar)
TENSPAN_NO_GRADIENT(nextafter)
TENSPAN_NO_GRADIENT(nonzero)
TENSPAN_NO_GRADIENT(polyval)
TENSPAN_NO_GRADIENT(put_along_axis)
TENSPAN_NO_GRADIENT(put_at)
TENSPAN_NO_GRADIENT(put_where)
TENSPAN_NO_GRADIENT(row_sparse_matmul)
TENSPAN_NO_GRADIENT(searchsorted)
TENSPAN_NO_GRADIENT(to_coo)
TENSPAN_NO_GRADIENT(to_csc)
TENSPAN_NO_GRADIENT(to_csr)
TENSPAN_NO_GRADIENT(to_row_sparse)
TENSPAN_NO_GRADIENT(trapezoid)
TENSPAN_NO_GRADIENT(unique)
TENSPAN_NO_GRADIENT(unique_all)

}  // namespace TENSPAN_BUILD

namespace linalg::inline TENSPAN_BUILD {

TENSPAN_NO_GRADIENT(bicgstab)
TENSPAN_NO_GRADIENT(cg)
TENSPAN_NO_GRADIENT(cond)
TENSPAN_NO_GRADIENT(eig)
TENSPAN_NO_GRADIENT(eigsh)
TENSPAN_NO_GRADIENT(eigvals)
TENSPAN_NO_GRADIENT(expm)
TENSPAN_NO_GRADIENT(gmres)
TENSPAN_NO_GRADIENT(lsqr)
TENSPAN_NO_GRADIENT(lstsq)
TENSPAN_NO_GRADIENT(matrix_norm)
TENSPAN_NO_GRADIENT(matrix_power)
TENSPAN_NO_GRADIENT(matrix_rank)
TENSPAN_NO_GRADIENT(pinv)
TENSPAN_NO_GRADIENT(polyfit)
TENSPAN_NO_GRADIENT(qr)
TENSPAN_NO_GRADIENT(svds)
TENSPAN_NO_GRADIENT(try_cholesky)
TENSPAN_NO_GRADIENT(try_inv)
TENSPAN_NO_GRADIENT(try_solve)
TENSPAN_NO_GRADIENT(try_solve_triangular)

}  // namespace linalg::inline TENSPAN_BUILD

namespace fft::inline TENSPAN_BUILD {

TENSPAN_NO_GRADIENT(istft)
TENSPAN_NO_GRADIENT(stft)

}  // namespace fft::inline TENSPAN_BUILD

namespace random::inline TENSPAN_BUILD {

TENSPAN_NO_GRADIENT(categorical)
TENSPAN_NO_GRADIENT(permutation)

}  // namespace random::inline TENSPAN_BUILD

#undef TENSPAN_NO_GRADIENT

}  // namespace tenspan
