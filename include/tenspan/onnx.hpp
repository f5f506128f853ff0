#pragma once

// Runs ONNX models, on the CPU or on CUDA. Link `tenspan::runtime`.

#include "tenspan/core/hide_macros.inl"

#include "tenspan/onnx/carried_state.hpp"
#include "tenspan/onnx/group.hpp"
#include "tenspan/onnx/model.hpp"
#include "tenspan/onnx/session.hpp"
#include "tenspan/runtime.hpp"

#include "tenspan/core/restore_macros.inl"
