#include "rows.hpp"
#include "tenspan/cpu/index/index.hpp"
#include "tenspan/cpu/index/repeat.hpp"
#include "tenspan/cpu/index/runs.hpp"
#include "tenspan/cpu/reduce/distances.hpp"
#include "tenspan/cpu/reduce/scan.hpp"
#include "tenspan/cpu/reduce/softmax.hpp"
#include "tenspan/cpu/sort/quantile.hpp"
#include "tenspan/cpu/sort/select.hpp"
#include "tenspan/cpu/sort/sort.hpp"

namespace tenspan::detail {

namespace {

[[maybe_unused]] void provide_lines() {
  provide<RepeatLoop<std::int64_t>>();
  each_type(CompiledTypes{}, []<class T> {
    provide<ScanLoops<false, T>, ScanLoops<true, T>, SortLoop<T>, ArgsortLoop<T>, QuantileLoop<T>, ExtractLoop<T>,
            NonzeroLoop<T>>();
    if constexpr (RealFloat<T>) provide<SoftmaxLoops<false, T>, SoftmaxLoops<true, T>>();
    if constexpr (!std::same_as<T, bool>) provide<SelectionLoops<T>>();
    if constexpr (std::floating_point<T>) {
      provide<PresentQuantileLoop<T>, RunLoop<Interpolation<T>>, RunLoop<Binning<T>>,
              DistanceLoop<Gathering::squares, T>, DistanceLoop<Gathering::magnitudes, T>,
              DistanceLoop<Gathering::largest, T>>();
    }
    if constexpr (Integer<T>) provide<CheckIndicesLoop<T>>();
    each_type(IndexTypes{}, []<class Index> {
      provide<IndexingLoop<Indexing::gather, T, Index>, IndexingLoop<Indexing::overwrite, T, Index>,
              IndexingLoop<Indexing::add, T, Index>>();
    });
  });
}

}  // namespace

}  // namespace tenspan::detail
