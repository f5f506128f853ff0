// The commonest instances of the layers, the optimizers, the sparse ops and the CSV and LIBSVM readers. They name most
// rows of the table, so they are kept apart from shared.cpp, which every program links.

#define TENSPAN_DEFINES_SHARED 1

#include "tenspan/cpu/layers/gradients/conv_weight.hpp"
#include "tenspan/cpu/layers/gradients/max_pool.hpp"
#include "tenspan/fft.hpp"
#include "tenspan/io/csv.hpp"
#include "tenspan/io/libsvm.hpp"
#include "tenspan/nn.hpp"
#include "tenspan/optim.hpp"
#include "tenspan/sparse.hpp"
