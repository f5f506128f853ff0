// clang-format off
#include "tenspan/cpu/reduce/fold.inl"
#include "tenspan/cpu/reduce/arg.inl"
// clang-format on
