#pragma once

#include <new>

#include "tenspan/core/error.hpp"

namespace tenspan::detail {

/// Calls `work`, whose standard containers may run out of memory. The error then names the op, and what they were for.
template <class Work>
auto naming_lack_of_memory(const char* op, const char* purpose, const Work& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    fail<AllocationError>("{}: there is not enough memory for {}", op, purpose);
  }
}

}  // namespace tenspan::detail
