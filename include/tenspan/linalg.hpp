#pragma once

// Linear algebra, with all of tenspan.hpp. The names and meanings are NumPy's and SciPy's. The last two axes of an
// operand are a matrix, and any before them are a batch.

#include "tenspan/core/hide_macros.inl"

#include "tenspan/linalg/arrays.hpp"
#include "tenspan/linalg/decompose.hpp"
#include "tenspan/linalg/factorisations.hpp"
#include "tenspan/linalg/least_squares.hpp"
#include "tenspan/linalg/norms.hpp"
#include "tenspan/linalg/powers.hpp"
#include "tenspan/linalg/solve.hpp"
#include "tenspan/linalg/solvers/bicgstab.hpp"
#include "tenspan/linalg/solvers/cg.hpp"
#include "tenspan/linalg/solvers/direct.hpp"
#include "tenspan/linalg/solvers/gmres.hpp"
#include "tenspan/linalg/solvers/lsqr.hpp"
#include "tenspan/linalg/solvers/preconditioners.hpp"
#include "tenspan/linalg/solvers/spectra.hpp"
#include "tenspan/tenspan.hpp"

#include "tenspan/core/restore_macros.inl"
