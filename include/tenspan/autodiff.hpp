#pragma once

// Automatic differentiation and training, with all of nn.hpp, optim.hpp and random.hpp.

#include "tenspan/core/hide_macros.inl"

#include "tenspan/autodiff/check.hpp"
#include "tenspan/autodiff/custom.hpp"
#include "tenspan/autodiff/gradients.hpp"
#include "tenspan/autodiff/ops/fourier.hpp"
#include "tenspan/autodiff/ops/layers.hpp"
#include "tenspan/autodiff/ops/linalg.hpp"
#include "tenspan/autodiff/ops/losses.hpp"
#include "tenspan/autodiff/ops/plain_results.hpp"
#include "tenspan/autodiff/ops/products.hpp"
#include "tenspan/autodiff/ops/recurrent.hpp"
#include "tenspan/autodiff/ops/refused.hpp"
#include "tenspan/autodiff/training/clip.hpp"
#include "tenspan/autodiff/training/optimizer.hpp"
#include "tenspan/nn.hpp"
#include "tenspan/optim.hpp"
#include "tenspan/random.hpp"

#include "tenspan/core/restore_macros.inl"
