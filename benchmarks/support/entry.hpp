#pragma once

#include <string>
#include <vector>

#include "support/contender.hpp"

namespace bench {

/// A trial in one row's race, and how it fared.
struct Entry {
  std::string library;
  std::string variant;
  Trial trial;
  std::string error{};            ///< Why it was not timed; empty if it was.
  std::vector<double> seconds{};  ///< The time of one call, in each repetition.
};

/// Prepares every form of a row's operation, runs each once, and marks those that throw or disagree with a peer.
std::vector<Entry> checked_entries(const Work& work, const Problem& problem);

}  // namespace bench
