#pragma once

// What comes before and after a vision model's layers, with all of tenspan.hpp.

#include "tenspan/core/hide_macros.inl"

#include "tenspan/nn/grid_sample.hpp"
#include "tenspan/nn/prepare_image.hpp"
#include "tenspan/nn/regions.hpp"
#include "tenspan/nn/suppression.hpp"
#include "tenspan/tenspan.hpp"

#include "tenspan/core/restore_macros.inl"
