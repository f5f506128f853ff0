// The sparse factorisations, and the loops of iterative solvers.

#include "rows.hpp"
#include "tenspan/cpu/solvers/drivers.hpp"
#include "tenspan/cpu/solvers/sliced.hpp"

namespace tenspan::detail {

// Other files compile these loops.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TENSPAN_DENSE_LOOPS_ELSEWHERE(T)                     \
  extern template struct CompiledTable<ProductDriver<T>>;    \
  extern template struct CompiledTable<ProductLoops<T>>;     \
  extern template struct CompiledTable<BlockLoops<T>>;       \
  extern template struct CompiledTable<EliminationLoops<T>>; \
  extern template struct CompiledTable<VectorLoops<T>>
// NOLINTEND(bugprone-macro-parentheses)

TENSPAN_DENSE_LOOPS_ELSEWHERE(float);
TENSPAN_DENSE_LOOPS_ELSEWHERE(double);

namespace {

[[maybe_unused]] void provide_solvers() {
  each_type(CompiledFloats{}, []<class T> {
    provide<SparseCholeskyDriver<T>, SparseLuDriver<T>, IncompleteDriver<T>, KrylovLoops<T>>();
    each_type(IndexTypes{}, []<class Index> { provide<SlicingDriver<T, Index>>(); });
  });
}

}  // namespace

}  // namespace tenspan::detail
