#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "support/entry.hpp"
#include "support/row.hpp"

namespace bench {

/// Writes a library's name and version as one line of JSON.
void write_library(std::ostream& out, const std::string& name, const std::string& version);

/// Writes a row and the times of its entries as one line of JSON.
void write_row(std::ostream& out, const Row& row, const std::vector<Entry>& entries);

}  // namespace bench
