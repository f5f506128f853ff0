#pragma once

// Each reduction once, for every backend.

#include <atomic>

#include "tenspan/math/functions.hpp"

#define TENSPAN_LOOPS "tenspan/math/reducers/all.inl"
#include "tenspan/math/each_target.inl"
