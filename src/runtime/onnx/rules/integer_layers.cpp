#include "../lowering.hpp"

namespace tenspan::detail::runner {

Rules integer_layer_rules() { return {}; }

}  // namespace tenspan::detail::runner
