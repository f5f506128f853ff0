#include "rows.hpp"
#include "tenspan/cpu/layers/rotary.hpp"

namespace tenspan::detail {

namespace {

[[maybe_unused]] void provide_transformers() {
  each_type(CompiledFloats{}, []<class T> { provide<RotaryLoop<T>>(); });
}

}  // namespace

}  // namespace tenspan::detail
