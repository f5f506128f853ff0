#pragma once

// Fourier transforms, windows and convolution, with all of tenspan.hpp. The names and meanings are NumPy's and SciPy's.

#include "tenspan/fft/transform.hpp"
#include "tenspan/tenspan.hpp"
