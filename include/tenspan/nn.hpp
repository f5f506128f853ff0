#pragma once

// Layers, with all of tenspan.hpp. Shapes and the order of gates are PyTorch's.

#include "tenspan/core/hide_macros.inl"

#include "tenspan/nn/activations.hpp"
#include "tenspan/nn/attention.hpp"
#include "tenspan/nn/batch_statistics.hpp"
#include "tenspan/nn/conv.hpp"
#include "tenspan/nn/conv_transpose.hpp"
#include "tenspan/nn/linear.hpp"
#include "tenspan/nn/norm.hpp"
#include "tenspan/nn/pool.hpp"
#include "tenspan/nn/recurrent.hpp"
#include "tenspan/nn/resize.hpp"
#include "tenspan/nn/rotary.hpp"
#include "tenspan/nn/sequences.hpp"
#include "tenspan/tenspan.hpp"

#include "tenspan/core/restore_macros.inl"
