#pragma once

// LIBSVM files, to read and to write.

#include "tenspan/core/hide_macros.inl"

#include "tenspan/io/libsvm/reader.hpp"
#include "tenspan/io/libsvm/writer.hpp"

#include "tenspan/core/restore_macros.inl"
