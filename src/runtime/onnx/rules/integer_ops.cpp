#include "../lowering.hpp"

namespace tenspan::detail::runner {

Rules integer_op_rules() { return {}; }

}  // namespace tenspan::detail::runner
