#include "../lowering.hpp"

namespace tenspan::detail::runner {

Rules collection_rules() { return {}; }

}  // namespace tenspan::detail::runner
