#include "../lowering.hpp"

namespace tenspan::detail::runner {

Rules loss_rules() { return {}; }

}  // namespace tenspan::detail::runner
