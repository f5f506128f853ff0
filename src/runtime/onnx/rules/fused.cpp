#include "../lowering.hpp"

namespace tenspan::detail::runner {

Rules fused_rules() { return {}; }

}  // namespace tenspan::detail::runner
