#include "table.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

void add_quantised(const Table& /*table*/) {}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
