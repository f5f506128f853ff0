#pragma once

// Tables of numbers in CSV files, to read and to write.

#include "tenspan/core/hide_macros.inl"

#include "tenspan/io/csv/reader.hpp"
#include "tenspan/io/csv/writer.hpp"

#include "tenspan/core/restore_macros.inl"
