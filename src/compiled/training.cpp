#include "rows.hpp"
#include "tenspan/cpu/optim/row_update.hpp"
#include "tenspan/cpu/random/random.hpp"

namespace tenspan::detail {

namespace {

[[maybe_unused]] void provide_training() {
  each_type(CompiledTypes{}, []<class T> {
    using Distributions = ListedDistributions<T>;
    each_type(Distributions{},
              []<class Distribution> { provide<RandomLoop<position_in<Distribution, Distributions>, T>>(); });
    if constexpr (RealFloat<T>) {
      using Rules = ListedRules<compute_t<T>>;
      each_type(Rules{}, []<class Rule> { provide<UpdateLoop<position_in<Rule, Rules>, T>>(); });
    }
  });
}

}  // namespace

}  // namespace tenspan::detail
