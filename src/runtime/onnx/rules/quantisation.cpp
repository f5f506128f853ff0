#include "../lowering.hpp"

namespace tenspan::detail::runner {

Rules quantisation_rules() { return {}; }

}  // namespace tenspan::detail::runner
