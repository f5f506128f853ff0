#pragma once

// Sparse tensors and the ops on a table's rows, with all of tenspan.hpp.

#include "tenspan/core/hide_macros.inl"

#include "tenspan/sparse/arithmetic.hpp"
#include "tenspan/sparse/convert.hpp"
#include "tenspan/sparse/copy.hpp"
#include "tenspan/sparse/create.hpp"
#include "tenspan/sparse/embedding.hpp"
#include "tenspan/sparse/functions.hpp"
#include "tenspan/sparse/instances.hpp"
#include "tenspan/sparse/join.hpp"
#include "tenspan/sparse/matmul.hpp"
#include "tenspan/sparse/print.hpp"
#include "tenspan/sparse/reduce.hpp"
#include "tenspan/sparse/select.hpp"
#include "tenspan/tenspan.hpp"

#include "tenspan/core/restore_macros.inl"
