#include "table.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

void add_vision(const Table& /*table*/) {}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
