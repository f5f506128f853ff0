#pragma once

#include "cases.hpp"

namespace tenspan_test {

inline std::vector<Case> transformer_cases() { return {}; }

}  // namespace tenspan_test
