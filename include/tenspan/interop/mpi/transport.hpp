#pragma once

// Moves contiguous elements between ranks that have agreed on the sizes, in pieces whose counts fit MPI's `int`.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "tenspan/interop/mpi/agreement.hpp"
#include "tenspan/math/functions.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Far below what an `int` counts, because a reduction takes scratch memory of this size inside MPI.
inline constexpr std::int64_t mpi_piece_bytes = std::int64_t{1} << 26;

/// Calls `send(first, count)` for each piece of `total` items of the given size.
inline void for_each_piece(std::int64_t total, std::int64_t item_bytes, FunctionRef<void(std::int64_t, int)> send) {
  const std::int64_t most = mpi_piece_bytes / item_bytes;
  for (std::int64_t first = 0; first < total; first += most) {
    send(first, static_cast<int>(std::min(most, total - first)));
  }
}

inline void broadcast_bytes(const Ranks& ranks, void* data, std::int64_t bytes, int root) {
  for_each_piece(bytes, 1, [&](std::int64_t first, int count) {
    ranks.check("MPI_Bcast",
                MPI_Bcast(static_cast<std::byte*>(data) + first, count, MPI_BYTE, root, ranks.communicator()));
  });
}

/// What each rank has of one piece of a buffer, in which rank `r` has the bytes from `bounds[r]` to `bounds[r + 1]`.
struct PartsOfPiece {
  PartsOfPiece(const std::vector<std::int64_t>& bounds, std::int64_t first, std::int64_t count) {
    const auto place = [&](std::int64_t bound) { return static_cast<int>(std::clamp(bound - first, {}, count)); };
    for (std::size_t rank = 0; rank + 1 < bounds.size(); ++rank) {
      starts.push_back(place(bounds[rank]));
      counts.push_back(place(bounds[rank + 1]) - starts.back());
    }
  }

  std::vector<int> starts;
  std::vector<int> counts;
};

/// Fills a buffer in which this rank's part is in place already.
inline void allgather_bytes(const Ranks& ranks, void* all, const std::vector<std::int64_t>& bounds) {
  for_each_piece(bounds.back(), 1, [&](std::int64_t first, int count) {
    const PartsOfPiece parts(bounds, first, count);
    ranks.check("MPI_Allgatherv",
                MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, static_cast<std::byte*>(all) + first, parts.counts.data(),
                               parts.starts.data(), MPI_BYTE, ranks.communicator()));
  });
}

/// Only the root reads `all`.
inline void scatter_bytes(const Ranks& ranks, const void* all, void* part, const std::vector<std::int64_t>& bounds,
                          int root) {
  auto* target = static_cast<std::byte*>(part);
  for_each_piece(bounds.back(), 1, [&](std::int64_t first, int count) {
    const PartsOfPiece parts(bounds, first, count);
    const std::byte* source = ranks.own() == root ? static_cast<const std::byte*>(all) + first : nullptr;
    const int received = parts.counts[ranks.own()];
    ranks.check("MPI_Scatterv", MPI_Scatterv(source, parts.counts.data(), parts.starts.data(), MPI_BYTE, target,
                                             received, MPI_BYTE, root, ranks.communicator()));
    target += received;
  });
}

/// An MPI operation that applies one of the library's functions. MPI's own need not propagate NaN or wrap integers.
class ElementJoiner {
 public:
  template <class T, class Function>
  static void join(void* from, void* to, int* count, MPI_Datatype* /*type*/) {
    const auto* source = static_cast<const T*>(from);
    auto* target = static_cast<T*>(to);
    for (int index = 0, end = *count; index < end; ++index)
      target[index] = Function{}(value_of(source + index), value_of(target + index));
  }

  ElementJoiner(const Ranks& ranks, MPI_User_function* function) {
    ranks.check("MPI_Op_create", MPI_Op_create(function, 1, &operation_));
  }
  ElementJoiner(const ElementJoiner&) = delete;
  ElementJoiner& operator=(const ElementJoiner&) = delete;
  ~ElementJoiner() { MPI_Op_free(&operation_); }

  [[nodiscard]] MPI_Op operation() const { return operation_; }

 private:
  MPI_Op operation_ = MPI_OP_NULL;
};

/// Throws for a reduction that does not exist, or not for this type.
template <class T>
MPI_User_function* joining_function(const char* op, mpi::Reduction reduction) {
  if (reduction == mpi::Reduction::sum) return ElementJoiner::join<T, Add>;
  if (reduction == mpi::Reduction::product) return ElementJoiner::join<T, Multiply>;
  if (reduction > mpi::Reduction::maximum)
    fail<ValueError>("{}: {} is not a reduction", op, static_cast<int>(reduction));
  if constexpr (Complex<T>) {
    fail<TypeError>("{}: complex numbers have no {}; take abs or real first", op, reduction);
  } else {
    return reduction == mpi::Reduction::minimum ? ElementJoiner::join<T, Minimum> : ElementJoiner::join<T, Maximum>;
  }
}

/// The type under which MPI carries elements. Only for `float` and `double` does it ever look at them.
template <class T>
MPI_Datatype carrier_of() {
  if (std::floating_point<T>) return sizeof(T) == 4 ? MPI_FLOAT : MPI_DOUBLE;
  if (Complex<T>) return sizeof(T) == 8 ? MPI_C_FLOAT_COMPLEX : MPI_C_DOUBLE_COMPLEX;
  if (sizeof(T) <= 2) return sizeof(T) == 1 ? MPI_UINT8_T : MPI_UINT16_T;
  return sizeof(T) == 4 ? MPI_UINT32_T : MPI_UINT64_T;
}

template <class T>
void allreduce_elements(const Ranks& ranks, T* data, std::int64_t size, mpi::Reduction reduction) {
  const ElementJoiner joiner(ranks, joining_function<T>(ranks.op(), reduction));
  // MPI may have the network's hardware compute its own sum.
  MPI_Op operation = std::floating_point<T> && reduction == mpi::Reduction::sum ? MPI_SUM : joiner.operation();
  for_each_piece(size, sizeof(T), [&](std::int64_t first, int count) {
    ranks.check("MPI_Allreduce",
                MPI_Allreduce(MPI_IN_PLACE, data + first, count, carrier_of<T>(), operation, ranks.communicator()));
  });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
