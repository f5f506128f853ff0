// clang-format off
#include "tenspan/cpu/sort/lane_split.inl"
#include "tenspan/cpu/sort/network.inl"
#include "tenspan/cpu/sort/quick.inl"
#include "tenspan/cpu/sort/lines.inl"
// clang-format on
