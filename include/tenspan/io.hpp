#pragma once

// Files: CSV, LIBSVM, Matrix Market, .npy, .npz of dense or sparse tensors, and safetensors. The headers for .npz need
// zlib, and that for safetensors nlohmann/json.

#include "tenspan/core/hide_macros.inl"

#include "tenspan/io/csv.hpp"
#include "tenspan/io/libsvm.hpp"
#include "tenspan/io/matrix_market.hpp"
#include "tenspan/io/npy.hpp"
#include "tenspan/io/npz.hpp"
#include "tenspan/io/safetensors.hpp"
#include "tenspan/io/sparse_npz.hpp"

#include "tenspan/core/restore_macros.inl"
