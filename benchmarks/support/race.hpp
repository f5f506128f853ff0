#pragma once

#include <vector>

#include "support/entry.hpp"

namespace bench {

/// How long a row is measured.
struct Effort {
  int repetitions;
  double stretch_seconds;  ///< Each repetition calls a trial for about this long, and at least once.
};

/// Times the entries that have no error with Google Benchmark, all their repetitions shuffled together.
void race(std::vector<Entry>& entries, const Effort& effort);

}  // namespace bench
