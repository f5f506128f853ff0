#pragma once

// Quantisation, layers on 8-bit tensors, and weights in blocks.

#include "tenspan/core/hide_macros.inl"

#include "tenspan/nn/block_linear.hpp"
#include "tenspan/nn/quantized_layers.hpp"
#include "tenspan/nn/quantized_ops.hpp"
#include "tenspan/ops/quantize.hpp"

#include "tenspan/core/restore_macros.inl"
