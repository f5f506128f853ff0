// expect: without -ffast-math
// flags: -ffast-math
#include "tenspan/ops/transcendental.hpp"
