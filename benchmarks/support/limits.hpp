#pragma once

#include <vector>

#include "support/entry.hpp"

namespace bench {

/// Probes that race beside the contenders and show what the machine allows. Those of the library "memory" only read
/// the problem's inputs and write its output, in several ways; those of "FMA" only do its count of multiply-adds.
std::vector<Entry> limit_entries(const Work& work, const Problem& problem);

}  // namespace bench
