#include "table.hpp"

#if !TENSPAN_CUDA_KERNELS
#include "chain.hpp"
#endif

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

namespace {

/// Joins all the inputs, from the left.
template <class T, class Join>
Array<T> folded(const Inputs<T>& in, Join join) {
  Array<T> result = join(in.span(0), in.span(std::min<std::int64_t>(in.count() - 1, 1)), in.out(in.count() <= 2));
  for (std::int64_t input = 2; input < in.count(); ++input)
    result = join(result.const_tensor_span(), in.span(input), in.out(input + 1 == in.count()));
  return result;
}

void add_binary_arithmetic(const Table& table) {
  table.add<all_types, Sharing::signs>("Add(a, b) -> sum", "`a + b`", TENSPAN_BINARY(add));
  table.add<numbers, Sharing::signs>("Sub(a, b) -> difference", "`a - b`", TENSPAN_BINARY(subtract));
  table.add<all_types, Sharing::signs>("Mul(a, b) -> product", "`a * b`", TENSPAN_BINARY(multiply));
  table.add<numbers>("Div(a, b) -> quotient", "`a / b`; integers truncate", TENSPAN_BINARY(divide));
  table.add<reals>("FloorDiv(a, b) -> quotient", "`floor_divide`", TENSPAN_BINARY(floor_divide));
  table.add<reals>("Mod(a, b; fmod: int = 0) -> remainder", "`remainder`, or `fmod`", [](const auto& in) {
    return in.flag("fmod") ? tenspan::fmod(in[0], in[1], in.out()) : tenspan::remainder(in[0], in[1], in.out());
  });
  table.add<numbers>("Pow(base, exponent) -> power", "`power`", TENSPAN_BINARY(power));
  table.add<real_floats>("CopySign(magnitude, sign) -> y", "`copysign`", TENSPAN_BINARY(copysign));
}

void add_bounds(const Table& table) {
  table.add<ordered>("Min(inputs...) -> least", "The `minimum` of all", [](const auto& in) {
    return folded(in, [](const auto& a, const auto& b, const auto& out) { return minimum(a, b, out); });
  });
  table.add<ordered>("Max(inputs...) -> greatest", "The `maximum` of all", [](const auto& in) {
    return folded(in, [](const auto& a, const auto& b, const auto& out) { return maximum(a, b, out); });
  });
  table.add<reals>("Relu(x) -> y", "`maximum(x, 0)`", [](const auto& in) { return maximum(in.span(0), 0, in.out()); });
  table.add<reals>("Clip(x, min?, max?) -> y", "`clip`", [](const auto& in) {
    if (in.has(1) && in.has(2)) return clip(in[0], in[1], in[2], in.out());
    return in.has(2) ? minimum(in.span(0), in.span(2), in.out())
                     : maximum(in.span(0), in.span(in.has(1) ? 1 : 0), in.out());
  });
}

void add_unary_arithmetic(const Table& table) {
  table.add<numbers, Sharing::signs>("Neg(x) -> y", "`-x`", TENSPAN_UNARY(negative));
  table.add<numbers>("Abs(x) -> y", "`abs`", TENSPAN_UNARY(abs));
  table.add<numbers>("Sign(x) -> y", "`sign`", TENSPAN_UNARY(sign));
  table.add<numbers, Sharing::signs>("Square(x) -> y", "`x * x`", TENSPAN_UNARY(square));
  table.add<floats>("Sqrt(x) -> y", "`sqrt`", TENSPAN_UNARY(sqrt));
  table.add<floats>("Reciprocal(x) -> y", "`1 / x`", TENSPAN_UNARY(reciprocal));
  table.add<real_floats>("Floor(x) -> y", "`floor`", TENSPAN_UNARY(floor));
  table.add<real_floats>("Ceil(x) -> y", "`ceil`", TENSPAN_UNARY(ceil));
  table.add<real_floats>("Trunc(x) -> y", "`trunc`", TENSPAN_UNARY(trunc));
  table.add<real_floats>("Round(x; decimals: int = 0) -> y", "`round`, with ties to even", [](const auto& in) {
    return in.flag("decimals") ? tenspan::round(in[0], in.integer("decimals"), in.out())
                               : tenspan::rint(in[0], in.out());
  });
  table.add<complexes>("Real(x) -> y", "`real`", TENSPAN_UNARY(real));
  table.add<complexes>("Imag(x) -> y", "`imag`", TENSPAN_UNARY(imag));
  table.add<complexes>("Conj(x) -> y", "`conj`", TENSPAN_UNARY(conj));
  table.add<complexes>("Angle(x) -> y", "`angle`", TENSPAN_UNARY(angle));
}

}  // namespace

void add_arithmetic(const Table& table) {
  add_binary_arithmetic(table);
  add_bounds(table);
  add_unary_arithmetic(table);
#if !TENSPAN_CUDA_KERNELS
  table.add<set_of<float, double>>(
      "Chain(inputs...; steps: string) -> y",
      "The first input through steps such as 'Sub Div Exp', in one pass. `Add`, `Sub`, `SubFrom`, `Mul`, "
      "`Div`, `DivInto`, `Max` and `Min` take the next input, of the first's shape or of one "
      "element; `Neg`, `Square`, `Sqrt`, `Exp` and `Log` take none.",
      [](const auto& in) { return Links(in).result(); });
#endif
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
