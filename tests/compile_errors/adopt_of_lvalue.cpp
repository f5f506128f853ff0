// expect: std::move it in
#include <vector>

#include "tenspan/core/wrap.hpp"

namespace ts = tenspan;

auto misuse(std::vector<float>& values) { return ts::adopt(values); }
