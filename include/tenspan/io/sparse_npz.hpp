#pragma once

// The files of `scipy.sparse.save_npz`, to read and to write.

#include "tenspan/core/hide_macros.inl"

#include "tenspan/io/sparse_npz/reader.hpp"
#include "tenspan/io/sparse_npz/writer.hpp"

#include "tenspan/core/restore_macros.inl"
