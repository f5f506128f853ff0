// The Fourier transform: its loops and its driver.

#include "rows.hpp"
#include "tenspan/cpu/fft/kernel.hpp"

namespace tenspan::detail {

namespace {

[[maybe_unused]] void provide_fourier() {
  each_type(CompiledFloats{}, []<class T> { provide<FourierLoops<T>, FourierDriver<T>>(); });
}

}  // namespace

}  // namespace tenspan::detail
