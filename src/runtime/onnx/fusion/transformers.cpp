#include "../program.hpp"

namespace tenspan::detail::runner {

void fuse_transformer_patterns(Program& /*program*/, Graph& /*graph*/) {}

}  // namespace tenspan::detail::runner
