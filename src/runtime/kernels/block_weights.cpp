#include "table.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

void add_block_weights(const Table& /*table*/) {}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
