#pragma once

// Matrix Market files, to read and to write.

#include "tenspan/io/matrix_market/reader.hpp"
#include "tenspan/io/matrix_market/writer.hpp"
