#pragma once

// Reproducible random numbers, with all of tenspan.hpp.

#include "tenspan/core/hide_macros.inl"

#include "tenspan/random/distributions.hpp"
#include "tenspan/random/sampling.hpp"
#include "tenspan/tenspan.hpp"

#include "tenspan/core/restore_macros.inl"
