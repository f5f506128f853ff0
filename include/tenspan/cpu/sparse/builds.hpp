#pragma once

#include <concepts>
#include <cstdint>

#include "tenspan/cpu/table/table.hpp"

namespace tenspan::detail {

/// Sparse kernels go into `tenspan::compiled`, and are built for wider targets, only for `float` and `double`.
template <class T, class Index>
inline constexpr bool is_usual_sparse = std::floating_point<T> && OneOf<Index, std::int32_t, std::int64_t>;

}  // namespace tenspan::detail
