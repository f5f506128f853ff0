#include "table.hpp"
#include "tenspan/nn/rotary.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

void add_transformers(const Table& table) {
  table.add<real_floats>("Rotary(input, cosines, sines; interleaved: int = 0, width?: int) -> output", "`nn::rotary`",
                         [](const auto& in) {
                           return nn::rotary(in.span(0), in.span(1), in.span(2),
                                             {in.flag("interleaved"), in.optional_integer("width")}, in.out());
                         });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
