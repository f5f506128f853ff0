#pragma once

#include <cstdint>
#include <tenspan/tenspan.hpp>
#ifdef WITH_MPI
#include <tenspan/interop/mpi.hpp>
#endif

/// The processes that share the work: the ranks under mpirun, or this one alone in a build without MPI.
#ifdef WITH_MPI
struct Team {
  tenspan::mpi::Session session;
  int size = tenspan::mpi::size();
  bool speaks = tenspan::mpi::rank() == 0;

  static tenspan::Range own_rows(std::int64_t rows) { return tenspan::mpi::own_range(rows); }
  static auto sum(const auto& tensor) { return tenspan::mpi::allreduce(tensor); }
};
#else
struct Team {
  int size = 1;
  bool speaks = true;

  static tenspan::Range own_rows(std::int64_t /*rows*/) { return tenspan::whole; }
  static auto sum(const auto& tensor) { return tensor; }
};
#endif
