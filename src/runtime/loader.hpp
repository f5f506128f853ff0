#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "catalogue.hpp"

namespace tenspan::detail {

/// Adds all of a library or none, and returns the names of its new operators.
std::vector<std::string> load_library(Catalogue& catalogue, const std::filesystem::path& path);

}  // namespace tenspan::detail
