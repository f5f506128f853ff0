#include <vector>

#include "table.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

namespace {

constexpr TypeSet multipliable = floats | set_of<std::int32_t, std::int64_t, std::uint32_t, std::uint64_t>;

template <class T>
Array<T> general_product(const Inputs<T>& in) {
  const auto operand = [&](std::int64_t input, std::string_view transposed) {
    if (in.shape(input).size() != 2)
      fail<ShapeError>("Gemm: input {} has shape {}, not two axes", input, in.shape(input));
    return in.flag(transposed) ? in[input].transpose() : in[input];
  };
  const Array<const T> a = operand(0, "transA");
  const Array<const T> b = operand(1, "transB");
  Array<T> c = empty<T, Here>({a.extent(0), b.extent(1)}, in.place());
  if (in.has(2)) copy(in[2], into(c));
  gemm(in.real("alpha"), a, b, in.has(2) ? in.real("beta") : 0, into(c));
  return c;
}

template <class T>
Array<T> contracted(const Inputs<T>& in) {
  const std::vector<Array<const T>> operands = in.all();
  const std::vector<TensorSpan<const T, Here>> spans(operands.begin(), operands.end());
  return evaluate_einsum<T, Here>(in.attribute("equation").text(), spans, NewResult{});
}

}  // namespace

void add_products(const Table& table) {
  table.add<multipliable, Sharing::signs>("MatMul(a, b) -> product", "`matmul`", TENSPAN_BINARY(matmul));
  table.add<multipliable, Sharing::signs>("Dot(a, b) -> product", "`dot`", TENSPAN_BINARY(dot));
  table.add<multipliable, Sharing::signs>("Outer(a, b) -> product", "`outer`", TENSPAN_BINARY(outer));
  table.add<floats>("Gemm(a, b, c?; alpha: float = 1, beta: float = 1, transA: int = 0, transB: int = 0) -> y",
                    "`gemm`", [](const auto& in) { return general_product(in); });
  table.add<multipliable, Sharing::signs>("Einsum(inputs...; equation: string) -> output", "`einsum`",
                                          [](const auto& in) { return contracted(in); });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
