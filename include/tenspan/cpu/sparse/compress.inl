// clang-format off
#include "tenspan/cpu/sparse/line_sort.inl"
#include "tenspan/cpu/sparse/bucket_sort.inl"
// clang-format on
