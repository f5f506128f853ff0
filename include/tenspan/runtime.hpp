#pragma once

// Operators by name, for programs that learn at run time what to compute. Link `tenspan::runtime`.

#include "tenspan/core/hide_macros.inl"

#include "tenspan/runtime/registry.hpp"

#include "tenspan/core/restore_macros.inl"
