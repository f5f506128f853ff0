#include "table.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

void add_transformers(const Table& /*table*/) {}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
