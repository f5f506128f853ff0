#include "tenspan/math/random/distributions.inl"
#include "tenspan/math/random/philox.inl"
