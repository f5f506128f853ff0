#include "../program.hpp"

namespace tenspan::detail::runner {

void fuse_quantised_groups(Program& /*program*/, Graph& /*graph*/) {}

}  // namespace tenspan::detail::runner
