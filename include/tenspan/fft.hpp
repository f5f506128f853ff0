#pragma once

// Fourier transforms, windows and convolution, with all of tenspan.hpp. The names and meanings are NumPy's and SciPy's.

#include "tenspan/core/hide_macros.inl"

#include "tenspan/fft/convolve.hpp"
#include "tenspan/fft/cosine.hpp"
#include "tenspan/fft/frequencies.hpp"
#include "tenspan/fft/short_time.hpp"
#include "tenspan/fft/transform.hpp"
#include "tenspan/fft/windows.hpp"
#include "tenspan/tenspan.hpp"

#include "tenspan/core/restore_macros.inl"
