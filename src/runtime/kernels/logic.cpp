#include "table.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

namespace {

/// A comparison from its mirror image, whose kernels are then compiled only once.
template <class Compare, class T>
Array<bool> swapped(const char* op, Compare compare, const Inputs<T>& in) {
  return detail::apply(op, compare, in.out(), in.span(1), in.span(0));
}

void add_comparisons(const Table& table) {
  table.add<all_types, Sharing::signs>("Equal(a, b) -> y", "`a == b`", TENSPAN_BINARY(equal));
  table.add<all_types, Sharing::signs>("NotEqual(a, b) -> y", "`a != b`", TENSPAN_BINARY(not_equal));
  table.add<reals>("Less(a, b) -> y", "`a < b`", TENSPAN_BINARY(less));
  table.add<reals>("LessOrEqual(a, b) -> y", "`a <= b`", TENSPAN_BINARY(less_equal));
  table.add<reals>("Greater(a, b) -> y", "`a > b`", [](const auto& in) { return swapped("greater", Less{}, in); });
  table.add<reals>("GreaterOrEqual(a, b) -> y", "`a >= b`",
                   [](const auto& in) { return swapped("greater_equal", LessEqual{}, in); });
  table.add<floats>("IsNaN(x) -> y", "`isnan`", TENSPAN_UNARY(isnan));
  table.add<floats>("IsInf(x) -> y", "`isinf`", TENSPAN_UNARY(isinf));
  table.add<floats>("IsFinite(x) -> y", "`isfinite`", TENSPAN_UNARY(isfinite));
  table.add<floats>(
      "IsClose(a, b; rtol: float = 1e-5, atol: float = 1e-8, equal_nan: int = 0) -> y", "`isclose`",
      [](const auto& in) {
        return isclose(in[0], in[1],
                       {.rtol = in.real("rtol"), .atol = in.real("atol"), .equal_nan = in.flag("equal_nan")}, in.out());
      });
}

void add_bits(const Table& table) {
  table.add<set_of<bool>>("And(a, b) -> y", "`a && b`", TENSPAN_BINARY(logical_and));
  table.add<set_of<bool>>("Or(a, b) -> y", "`logical_or`", TENSPAN_BINARY(logical_or));
  table.add<set_of<bool>>("Xor(a, b) -> y", "`logical_xor`", TENSPAN_BINARY(logical_xor));
  table.add<set_of<bool>>("Not(x) -> y", "`!x`", TENSPAN_UNARY(logical_not));
  table.add<integers, Sharing::signs>("BitwiseAnd(a, b) -> y", "`a & b`", TENSPAN_BINARY(bitwise_and));
  table.add<integers, Sharing::signs>("BitwiseOr(a, b) -> y", "`bitwise_or`", TENSPAN_BINARY(bitwise_or));
  table.add<integers, Sharing::signs>("BitwiseXor(a, b) -> y", "`a ^ b`", TENSPAN_BINARY(bitwise_xor));
  table.add<integers, Sharing::signs>("BitwiseNot(x) -> y", "`~x`", TENSPAN_UNARY(bitwise_not));
  table.add<integers>("BitShift(a, b; direction: string) -> y", "`a << b` for `LEFT`, `a >> b` for `RIGHT`",
                      [](const auto& in) {
                        return in.choice("direction", {"LEFT", "RIGHT"}) == 0 ? left_shift(in[0], in[1], in.out())
                                                                              : right_shift(in[0], in[1], in.out());
                      });
}

}  // namespace

void add_logic(const Table& table) {
  add_comparisons(table);
  add_bits(table);
  table.add<all_types, Sharing::bits>("Where(condition: bool, a, b) -> y", "`where`", [](const auto& in) {
    return where(in.template as<bool>(0), in[1], in[2], in.out());
  });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
