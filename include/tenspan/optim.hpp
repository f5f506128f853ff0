#pragma once

// Losses and optimizers, with all of sparse.hpp.

#include "tenspan/core/hide_macros.inl"

#include "tenspan/optim/adagrad.hpp"
#include "tenspan/optim/adam.hpp"
#include "tenspan/optim/ftrl.hpp"
#include "tenspan/optim/losses.hpp"
#include "tenspan/optim/sgd.hpp"
#include "tenspan/sparse.hpp"

#include "tenspan/core/restore_macros.inl"
