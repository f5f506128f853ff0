#pragma once

#include <ATen/ATen.h>

#include "support/problem.hpp"

namespace bench {

/// A buffer as a tensor that shares its elements.
at::Tensor torch_view(const Buffer& buffer);

}  // namespace bench
