#pragma once

#include <ostream>

#include "support/row.hpp"

namespace bench {

/// Writes a line for each form of a row's operation, with the most memory that it held beyond the operands. Each runs
/// a few times in a process of its own, and the pages of its code do not count.
void write_peak_memory(std::ostream& stream, const Row& row);

}  // namespace bench
