#pragma once

#include "cases.hpp"

namespace tenspan_test {

inline std::vector<Case> block_weight_cases() { return {}; }

}  // namespace tenspan_test
