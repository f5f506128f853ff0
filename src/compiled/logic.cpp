#include "functions.hpp"

namespace tenspan::detail {

namespace {

[[maybe_unused]] void provide_logic() {
  each_type(CompiledTypes{}, []<class T> { provide_functions<T, LogicFunctions>(); });
}

}  // namespace

}  // namespace tenspan::detail
