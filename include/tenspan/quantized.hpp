#pragma once

// Quantisation, and layers on 8-bit tensors.

#include "tenspan/nn/quantized_layers.hpp"
#include "tenspan/nn/quantized_ops.hpp"
#include "tenspan/ops/quantize.hpp"
