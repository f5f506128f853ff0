#include <xtensor/core/xtensor_config.hpp>

#include "support/contender.hpp"

namespace bench {
namespace {

std::string dotted(int major, int minor, int patch) {
  return std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(patch);
}

const Library xtensor("xtensor", [] {
  return dotted(XTENSOR_VERSION_MAJOR, XTENSOR_VERSION_MINOR, XTENSOR_VERSION_PATCH) + " with xsimd " +
         dotted(XSIMD_VERSION_MAJOR, XSIMD_VERSION_MINOR, XSIMD_VERSION_PATCH);
});

}  // namespace
}  // namespace bench
