#include "../lowering.hpp"

namespace tenspan::detail::runner {

Rules signal_rules() { return {}; }

}  // namespace tenspan::detail::runner
