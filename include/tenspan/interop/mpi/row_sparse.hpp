#pragma once

#include <type_traits>

#include "tenspan/interop/mpi/dense.hpp"
#include "tenspan/sparse/convert.hpp"
#include "tenspan/sparse/create.hpp"

namespace tenspan::mpi::inline TENSPAN_BUILD {

/// The sum of all the ranks' gradients, with sorted rows and no repeats. Only the rows that they name are sent, and
/// each rank adds them in the order of the ranks, so all get the same bits. Throws ShapeError if the shapes differ.
template <class T, class S, class Index>
[[nodiscard]] auto allreduce(const Tensor<T, RowSparse<S, Index>>& gradient, MPI_Comm communicator = MPI_COMM_WORLD) {
  const detail::Ranks ranks("mpi::allreduce", communicator);
  detail::agree_on_call_and_shape(ranks, {detail::Collective::row_sparse_allreduce, dtype_of<T>, gradient.shape(), 0,
                                          Reduction::sum, dtype_of<Index>});
  Tensor<const T, RowSparse<S, Index>> own;
  detail::succeed_together(ranks, [&] { own = sum_duplicates(gradient); });
  const auto rows = detail::allgather_span(ranks, detail::span_for_mpi(own.row_indices()), NewResult{});
  const auto values = detail::allgather_span(ranks, detail::span_for_mpi(own.values()), NewResult{});
  Tensor<std::remove_const_t<T>, RowSparse<S, Index>> total;
  detail::succeed_together(ranks, [&] { total = sum_duplicates(wrap_row_sparse(gradient.shape(), rows, values)); });
  return total;
}

}  // namespace tenspan::mpi::inline TENSPAN_BUILD
