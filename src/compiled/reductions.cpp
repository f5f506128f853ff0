#include "rows.hpp"
#include "tenspan/cpu/reduce/reduce.hpp"

namespace tenspan::detail {

namespace {

[[maybe_unused]] void provide_reductions() {
  each_type(CompiledTypes{}, []<class T> {
    each_type(ListedReducers<T>{},
              []<class Reducer> { provide<ListedReduction<position_in<Reducer, ListedReducers<T>>, T>>(); });
  });
}

}  // namespace

}  // namespace tenspan::detail
