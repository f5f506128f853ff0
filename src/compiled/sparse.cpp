#include "rows.hpp"
#include "tenspan/cpu/sparse/by_dense.hpp"
#include "tenspan/cpu/sparse/by_sparse.hpp"
#include "tenspan/cpu/sparse/compress.hpp"

namespace tenspan::detail {

namespace {

[[maybe_unused]] void provide_sparse() {
  each_type(CompiledFloats{}, []<class T> {
    each_type(IndexTypes{}, []<class Index> {
      provide<LineSumLoop<T, Index, T>, GatherSumDriver<T, Index>, ScatterSumLoop<T, Index>, CompressLoop<T, Index>,
              SparseProductLoop<T, Index>>();
    });
  });
}

}  // namespace

}  // namespace tenspan::detail
