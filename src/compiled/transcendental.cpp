#include "functions.hpp"

namespace tenspan::detail {

namespace {

[[maybe_unused]] void provide_transcendental() {
  each_type(CompiledTypes{}, []<class T> { provide_functions<T, HotFunctions<T>>(); });
}

}  // namespace

}  // namespace tenspan::detail
