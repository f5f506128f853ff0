#pragma once

// The files of `scipy.sparse.save_npz`, to read and to write.

#include "tenspan/io/sparse_npz/reader.hpp"
#include "tenspan/io/sparse_npz/writer.hpp"
