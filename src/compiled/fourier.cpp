// The Fourier transform: its loops and its driver, and the loop of short convolutions.

#include "rows.hpp"
#include "tenspan/cpu/fft/kernel.hpp"
#include "tenspan/cpu/fft/sliding.hpp"

namespace tenspan::detail {

namespace {

[[maybe_unused]] void provide_fourier() {
  each_type(CompiledFloats{}, []<class T> { provide<FourierLoops<T>, FourierDriver<T>>(); });
  each_type(compiled_among<std::uint8_t, std::int32_t, std::int64_t, float, double>{},
            []<class T> { provide<SlidingLoop<T>>(); });
}

}  // namespace

}  // namespace tenspan::detail
