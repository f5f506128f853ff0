#pragma once

// LIBSVM files, to read and to write.

#include "tenspan/io/libsvm/reader.hpp"
#include "tenspan/io/libsvm/writer.hpp"
