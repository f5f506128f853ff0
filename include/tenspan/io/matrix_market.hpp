#pragma once

// Matrix Market files, to read and to write.

#include "tenspan/core/hide_macros.inl"

#include "tenspan/io/matrix_market/reader.hpp"
#include "tenspan/io/matrix_market/writer.hpp"

#include "tenspan/core/restore_macros.inl"
