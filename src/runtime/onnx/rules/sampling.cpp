#include "../lowering.hpp"

namespace tenspan::detail::runner {

Rules sampling_rules() { return {}; }

}  // namespace tenspan::detail::runner
