#include "../lowering.hpp"

namespace tenspan::detail::runner {

Rules detection_rules() { return {}; }

}  // namespace tenspan::detail::runner
