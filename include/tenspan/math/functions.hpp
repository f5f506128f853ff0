#pragma once

// Each elementwise function once, for scalars, batches and device code.

#include <iterator>
#include <numbers>

#include "tenspan/core/type_list.hpp"
#include "tenspan/math/activation.hpp"
#include "tenspan/math/domain.hpp"
#include "tenspan/math/functions/pieces.hpp"
#include "tenspan/math/simd.hpp"

namespace tenspan::detail {

template <class T, class /*one for each of these*/>
using repeat_t = T;

template <class Backend, class T>
struct KernelElement {
  using type = T;
};

/// The type as which a backend's kernels see elements of type `T`.
template <class Backend, class T>
using kernel_element_t = typename KernelElement<Backend, T>::type;

/// How the differences of two points' coordinates make a distance.
enum class Gathering : std::uint8_t { squares, magnitudes, largest };

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/math/functions/all.inl"
#include "tenspan/math/each_target.inl"
