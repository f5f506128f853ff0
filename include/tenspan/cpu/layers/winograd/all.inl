#include "tenspan/cpu/layers/winograd/margin.inl"
#include "tenspan/cpu/layers/winograd/transforms.inl"
