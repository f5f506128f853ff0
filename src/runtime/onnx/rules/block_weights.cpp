#include "../lowering.hpp"

namespace tenspan::detail::runner {

Rules block_weight_rules() { return {}; }

}  // namespace tenspan::detail::runner
