#include "functions.hpp"
#include "tenspan/cpu/layers/chain.hpp"

namespace tenspan::detail {

namespace {

[[maybe_unused]] void provide_arithmetic() {
  each_type(CompiledTypes{}, []<class T> { provide_functions<T, ArithmeticFunctions<T>>(); });
  each_type(CompiledFloats{}, []<class T> { provide<ChainLoop<T>>(); });
}

}  // namespace

}  // namespace tenspan::detail
