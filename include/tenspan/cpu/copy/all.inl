// clang-format off
#include "tenspan/cpu/copy/transpose.inl"
#include "tenspan/cpu/copy/block.inl"
// clang-format on
