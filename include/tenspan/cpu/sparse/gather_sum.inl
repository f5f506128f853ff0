// clang-format off
#include "tenspan/cpu/sparse/dot.inl"
#include "tenspan/cpu/sparse/line_sums.inl"
// clang-format on
