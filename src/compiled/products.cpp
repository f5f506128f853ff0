#include "rows.hpp"
#include "tenspan/cpu/product/batch.hpp"

namespace tenspan::detail {

namespace {

[[maybe_unused]] void provide_products() {
  each_type(CompiledTypes{}, []<class T> {
    if constexpr (Batchable<T>) provide<ProductLoops<T>, ProductDriver<T>>();
  });
}

}  // namespace

}  // namespace tenspan::detail
