#pragma once

// The library's own operators. The files in kernels/ are compiled once for the host and once for CUDA, and each
// such build is reached through one C function alone.

#include <string_view>

#include "spaces.hpp"
#include "tenspan/runtime/definition.hpp"

namespace tenspan::detail {

namespace autodiff {
class NodeHandle;
}

/// How a caller would like a new output to be made. A kernel may pass it over.
struct OutputWishes {
  /// For `layout_in_order`.
  const Axes& order;
  /// Gives some bytes of host memory, or no block.
  FunctionRef<Memory(std::size_t)> allocate;
};

using KernelFunction = void (*)(OperatorContext&);

/// Makes the node for a call that has just run.
using RuleMaker = autodiff::NodeHandle (*)(OperatorContext&);

/// The kernels of one operator for one choice of layouts.
struct KernelRow {
  /// Only a name, where the row adds to an operator that another one defines.
  std::string_view signature;
  std::string_view documentation;
  /// Those that are empty do not count.
  std::string_view layouts[3];
  /// By element type; null where the build has none.
  KernelFunction forward[type_count];
  RuleMaker rules[type_count];
  /// That of the first input, if it is not the build's.
  std::string_view space = {};
};

/// One build of the kernels.
struct KernelBuild {
  std::string_view space;
  const SpaceSupport* support;
  /// Hands over each row, which does not outlive that.
  void (*list_rows)(FunctionRef<void(const KernelRow&)> take);
};

}  // namespace tenspan::detail
