// clang-format off
#include "tenspan/math/reducers/basic.inl"
#include "tenspan/math/reducers/norms.inl"
#include "tenspan/math/reducers/missing.inl"
#include "tenspan/math/reducers/listed.inl"
// clang-format on
