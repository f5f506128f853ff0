#include "table.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

void add_transcendental(const Table& table) {
  table.add<floats>("Exp(x) -> y", "`exp`", TENSPAN_UNARY(exp));
  table.add<real_floats>("Exp2(x) -> y", "`exp2`", TENSPAN_UNARY(exp2));
  table.add<real_floats>("Expm1(x) -> y", "`expm1`", TENSPAN_UNARY(expm1));
  table.add<floats>("Log(x) -> y", "`log`", TENSPAN_UNARY(log));
  table.add<floats>("Log2(x) -> y", "`log2`", TENSPAN_UNARY(log2));
  table.add<floats>("Log10(x) -> y", "`log10`", TENSPAN_UNARY(log10));
  table.add<real_floats>("Log1p(x) -> y", "`log1p`", TENSPAN_UNARY(log1p));
  table.add<real_floats>("Cbrt(x) -> y", "`cbrt`", TENSPAN_UNARY(cbrt));
  table.add<real_floats>("Hypot(a, b) -> y", "`hypot`", TENSPAN_BINARY(hypot));
  table.add<floats>("Sin(x) -> y", "`sin`", TENSPAN_UNARY(sin));
  table.add<floats>("Cos(x) -> y", "`cos`", TENSPAN_UNARY(cos));
  table.add<floats>("Tan(x) -> y", "`tan`", TENSPAN_UNARY(tan));
  table.add<floats>("Asin(x) -> y", "`arcsin`", TENSPAN_UNARY(arcsin));
  table.add<floats>("Acos(x) -> y", "`arccos`", TENSPAN_UNARY(arccos));
  table.add<floats>("Atan(x) -> y", "`arctan`", TENSPAN_UNARY(arctan));
  table.add<real_floats>("Atan2(y, x) -> angle", "`arctan2`", TENSPAN_BINARY(arctan2));
  table.add<floats>("Sinh(x) -> y", "`sinh`", TENSPAN_UNARY(sinh));
  table.add<floats>("Cosh(x) -> y", "`cosh`", TENSPAN_UNARY(cosh));
  table.add<floats>("Tanh(x) -> y", "`tanh`", TENSPAN_UNARY(tanh));
  table.add<floats>("Asinh(x) -> y", "`arcsinh`", TENSPAN_UNARY(arcsinh));
  table.add<floats>("Acosh(x) -> y", "`arccosh`", TENSPAN_UNARY(arccosh));
  table.add<floats>("Atanh(x) -> y", "`arctanh`", TENSPAN_UNARY(arctanh));
  table.add<real_floats>("Erf(x) -> y", "`erf`", TENSPAN_UNARY(erf));
  table.add<real_floats>("Sigmoid(x) -> y", "`sigmoid`", TENSPAN_UNARY(sigmoid));
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
