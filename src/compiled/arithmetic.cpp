#include "functions.hpp"

namespace tenspan::detail {

namespace {

[[maybe_unused]] void provide_arithmetic() {
  each_type(CompiledTypes{}, []<class T> { provide_functions<T, ArithmeticFunctions<T>>(); });
}

}  // namespace

}  // namespace tenspan::detail
