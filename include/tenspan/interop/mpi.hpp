#pragma once

// Tensors across the ranks of an MPI job, in `tenspan::mpi`. It needs an MPI library, which you supply.

#include "tenspan/core/hide_macros.inl"

#include "tenspan/interop/mpi/dense.hpp"
#include "tenspan/interop/mpi/row_sparse.hpp"
#include "tenspan/interop/mpi/session.hpp"

#include "tenspan/core/restore_macros.inl"
