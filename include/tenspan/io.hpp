#pragma once

// Reading and writing files.

#include "tenspan/io/npy.hpp"
