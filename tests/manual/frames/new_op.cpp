#include "kernels/table.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {
// sample docs/adding-an-op.md 1
}

namespace tenspan::inline TENSPAN_BUILD {
// sample docs/adding-an-op.md 2
}

namespace tenspan::detail::inline TENSPAN_BUILD::standard {
void add_softsign(const Table& table) {
  // sample docs/adding-an-op.md 3
}
}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
