#include <Eigen/Core>

#include "support/contender.hpp"

namespace bench {
namespace {

const Library eigen("Eigen", [] { return std::string(EIGEN_VERSION_STRING); });

}  // namespace
}  // namespace bench
