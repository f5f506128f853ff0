// A worked example for each of the library's operators. The numbers are small and whole wherever they can be, so that
// one example serves every element type.
#pragma once

#include <cmath>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include "any.hpp"

namespace tenspan_test {

struct Operand : Array {
  Operand(Array array, std::optional<DType> fixed = {}) : Array(std::move(array)), type(fixed) {}

  /// If not the one that is tried.
  std::optional<DType> type;
};

struct Case {
  std::string name;
  std::vector<Operand> inputs;
  ts::Attributes attributes;
  Arrays outputs;
  /// Whether it holds for a type.
  bool (*suits)(DType) = [](DType type) { return type != DType::boolean; };
};

inline bool any_type(DType /*type*/) { return true; }
inline bool is_inexact(DType type) { return !is_exact(type); }
inline bool has_sign(DType type) { return is_inexact(type) || is_signed_integer(type); }

inline Array line(Values values) { return Array(std::move(values)); }
inline Array scalar(Value value) { return {{}, {value}}; }
inline Operand indices(Array array) { return {std::move(array), DType::int32}; }
inline Operand mask(Array array) { return {std::move(array), DType::boolean}; }

inline const Array matrix{{2, 3}, {3, 0, 2, 1, 5, 0}};
inline const Array other_matrix{{2, 3}, {1, 0, 2, 0, 2, 4}};
inline const Array tall{{3, 2}, {1, 0, 0, 2, 3, 1}};

inline Array like_matrix(Values values) { return {{2, 3}, std::move(values)}; }

inline std::vector<Case> arithmetic_cases() {
  const Array a = line({7, 8, 2});
  const Array b = line({2, 4, 2});
  const Array mixed = line({-2, 0, 3});
  const Array halves = line({-1.5, 0.5, 2.75});
  const Array complex = line({{3, 4}, {0, -2}});
  return {{"Add", {matrix, other_matrix}, {}, {like_matrix({4, 0, 4, 1, 7, 4})}},
          {"Add",
           {line({0, 1, 1}), line({0, 0, 1})},
           {},
           {line({0, 1, 1})},
           [](DType type) { return type == DType::boolean; }},
          {"Sub", {matrix, other_matrix}, {}, {like_matrix({2, 0, 0, 1, 3, -4})}},
          {"Mul", {matrix, other_matrix}, {}, {like_matrix({3, 0, 4, 0, 10, 0})}, any_type},
          {"Div", {like_matrix({6, 0, 4, 2, 8, 0}), b}, {}, {like_matrix({3, 0, 2, 1, 2, 0})}},
          {"Chain", {a, b, scalar(30), b}, {{"steps", "Sub Square SubFrom Max Neg"}}, {line({-5, -14, -30})}},
          {"Chain",
           {b, scalar(8), a, scalar(9)},
           {{"steps", "DivInto Log Exp Add Min Sqrt"}},
           {line({3, 3, std::sqrt(6.0)})}},
          {"FloorDiv", {a, b}, {}, {line({3, 2, 1})}},
          {"Mod", {a, b}, {}, {line({1, 0, 0})}},
          {"Mod", {line({-7}), line({3})}, {}, {line({2})}, has_sign},
          {"Mod", {line({-7}), line({3})}, {{"fmod", 1}}, {line({-1})}, has_sign},
          {"Pow", {line({3, 2}), line({2, 5})}, {}, {line({9, 32})}},
          {"Pow", {matrix, scalar(2)}, {}, {like_matrix({9, 0, 4, 1, 25, 0})}},
          {"CopySign", {a, line({-1, 1, -3})}, {}, {line({-7, 8, -2})}},
          {"Min", {matrix, other_matrix}, {}, {like_matrix({1, 0, 2, 0, 2, 0})}, any_type},
          {"Min", {a, b, scalar(3)}, {}, {line({2, 3, 2})}},
          {"Max", {matrix, other_matrix}, {}, {like_matrix({3, 0, 2, 1, 5, 4})}, any_type},
          {"Max", {a}, {}, {a}},
          {"Relu", {matrix}, {}, {matrix}},
          {"Relu", {mixed}, {}, {line({0, 0, 3})}, has_sign},
          {"Clip", {a, scalar(3), scalar(7)}, {}, {line({7, 7, 3})}},
          {"Clip", {a, scalar(3)}, {}, {line({7, 8, 3})}},
          {"Clip", {a, {line({}), DType::float32}, scalar(7)}, {}, {line({7, 7, 2})}},
          {"Clip", {a}, {}, {a}},
          {"Neg", {matrix}, {}, {like_matrix({-3, 0, -2, -1, -5, 0})}},
          {"Abs", {matrix}, {}, {matrix}},
          {"Abs", {mixed}, {}, {line({2, 0, 3})}, has_sign},
          {"Sign", {matrix}, {}, {like_matrix({1, 0, 1, 1, 1, 0})}},
          {"Square", {matrix}, {}, {like_matrix({9, 0, 4, 1, 25, 0})}},
          {"Reciprocal", {b}, {}, {line({0.5, 0.25, 0.5})}},
          {"Floor", {{{{1, 3}, halves.values}}}, {}, {{{1, 3}, {-2, 0, 2}}}},
          {"Ceil", {{{{1, 3}, halves.values}}}, {}, {{{1, 3}, {-1, 1, 3}}}},
          {"Trunc", {{{{1, 3}, halves.values}}}, {}, {{{1, 3}, {-1, 0, 2}}}},
          {"Round", {{{{1, 3}, halves.values}}}, {}, {{{1, 3}, {-2, 0, 3}}}},
          {"Round", {line({14, 26})}, {{"decimals", -1}}, {line({10, 30})}},
          {"Real", {complex}, {}, {line({3, 0})}},
          {"Imag", {complex}, {}, {line({4, -2})}},
          {"Conj", {complex}, {}, {line({{3, -4}, {0, 2}})}},
          {"Angle", {complex}, {}, {line({std::atan2(4.0L, 3.0L), -std::numbers::pi_v<Real> / 2})}},
          {"Hypot", {line({3}), line({4})}, {}, {line({5})}},
          {"Atan2", {line({1}), line({-2})}, {}, {line({std::atan2(1.0L, -2.0L)})}},
          {"Cast",
           {matrix},
           {{"to", DType::float32}},
           {matrix},
           [](DType type) { return type != DType::boolean && !is_complex(type); }},
          {"Cast", {line({1, 0})}, {{"to", "bool"}}, {line({1, 0})}, any_type}};
}

inline std::vector<Case> function_cases() {
  std::vector<Case> cases;
  const auto add = [&](const char* name, Real (*function)(Real), Real shift = 0) {
    const Array input{{2, 2}, {0.25 + shift, shift, 0.75 + shift, 0.5 + shift}};
    cases.push_back({name, {input}, {}, {transformed(input, [=](Value value) { return function(value.real()); })}});
  };
  for (const auto& [name, function] : std::initializer_list<std::pair<const char*, Real (*)(Real)>>{{"Sqrt", sqrtl},
                                                                                                    {"Exp", expl},
                                                                                                    {"Exp2", exp2l},
                                                                                                    {"Expm1", expm1l},
                                                                                                    {"Log1p", log1pl},
                                                                                                    {"Cbrt", cbrtl},
                                                                                                    {"Sin", sinl},
                                                                                                    {"Cos", cosl},
                                                                                                    {"Tan", tanl},
                                                                                                    {"Asin", asinl},
                                                                                                    {"Acos", acosl},
                                                                                                    {"Atan", atanl},
                                                                                                    {"Sinh", sinhl},
                                                                                                    {"Cosh", coshl},
                                                                                                    {"Tanh", tanhl},
                                                                                                    {"Asinh", asinhl},
                                                                                                    {"Atanh", atanhl},
                                                                                                    {"Erf", erfl}}) {
    add(name, function);
  }
  add("Log", logl, 2);
  add("Log2", log2l, 2);
  add("Log10", log10l, 2);
  add("Acosh", acoshl, 2);
  add("Sigmoid", [](Real value) { return 1 / (1 + std::exp(-value)); });
  return cases;
}

inline std::vector<Case> logic_cases() {
  const Array a = line({0, 1, 0, 1});
  const Array b = line({0, 0, 1, 1});
  const Array special = line({1, infinite, not_a_number});
  return {{"Equal", {a, b}, {}, {line({1, 0, 0, 1})}, any_type},
          {"NotEqual", {a, b}, {}, {line({0, 1, 1, 0})}, any_type},
          {"Less", {a, b}, {}, {line({0, 0, 1, 0})}},
          {"LessOrEqual", {a, b}, {}, {line({1, 0, 1, 1})}},
          {"Greater", {a, b}, {}, {line({0, 1, 0, 0})}},
          {"GreaterOrEqual", {a, b}, {}, {line({1, 1, 0, 1})}},
          {"IsNaN", {special}, {}, {line({0, 0, 1})}},
          {"IsInf", {special}, {}, {line({0, 1, 0})}},
          {"IsFinite", {special}, {}, {line({1, 0, 0})}},
          {"IsClose",
           {line({1, 8, 3, not_a_number}), line({1.5, 10, 1, not_a_number})},
           {{"rtol", 0.25}, {"atol", 0.25}, {"equal_nan", true}},
           {line({1, 1, 0, 1})}},
          {"And", {a, b}, {}, {line({0, 0, 0, 1})}, any_type},
          {"Or", {a, b}, {}, {line({0, 1, 1, 1})}, any_type},
          {"Xor", {a, b}, {}, {line({0, 1, 1, 0})}, any_type},
          {"Not", {a}, {}, {line({1, 0, 1, 0})}, any_type},
          {"BitwiseAnd", {line({6}), line({3})}, {}, {line({2})}},
          {"BitwiseOr", {line({6}), line({3})}, {}, {line({7})}},
          {"BitwiseXor", {line({6}), line({3})}, {}, {line({5})}},
          {"BitwiseNot", {line({6})}, {}, {line({-7})}},
          {"BitShift", {line({6}), line({1})}, {{"direction", "LEFT"}}, {line({12})}},
          {"BitShift", {line({-6}), line({1})}, {{"direction", "RIGHT"}}, {line({-3})}, has_sign},
          {"Where", {mask(a), line({1, 2, 3, 4}), scalar(0)}, {}, {line({0, 2, 0, 4})}, any_type}};
}

inline std::vector<Case> reduction_cases() {
  const ts::Attributes rows{{"axes", {1}}, {"keepdims", 0}};
  const Array bits = like_matrix({1, 0, 1, 1, 1, 1});
  const Array pairs{{2, 2}, {1, 3, 0, 4}};
  const Array peaks{{1, 2}, {0, 0}};
  return {{"ReduceSum", {matrix}, rows, {line({5, 6})}},
          {"ReduceSum", {bits}, {}, {{{1, 1}, {5}}}, any_type},
          {"ReduceProd", {pairs}, {{"axes", 0}}, {{{1, 2}, {0, 12}}}},
          {"ReduceMean", {{{{2, 2}, {1, 0, 1, 1}}}}, rows, {line({0.5, 1})}, any_type},
          {"ReduceVar", {pairs}, {{"axes", -1}, {"ddof", 1}}, {{{2, 1}, {2, 8}}}},
          {"ReduceStd", {pairs}, rows, {line({1, 2})}},
          {"ReduceL1", {line({3, -4})}, {}, {line({7})}},
          {"ReduceL2", {line({3, -4})}, {}, {line({5})}},
          {"ReduceNorm", {line({3, -4})}, {{"ord", INFINITY}}, {line({4})}},
          {"ReduceLogSumExp", {peaks}, rows, {line({std::numbers::ln2_v<Real>})}},
          {"ReduceAny", {bits}, rows, {line({1, 1})}, any_type},
          {"ReduceAll", {bits}, rows, {line({0, 1})}, any_type},
          {"CountNonZero", {bits}, rows, {line({2, 3})}, any_type},
          {"ReduceMin", {pairs}, rows, {line({1, 0})}, any_type},
          {"ReduceMax", {pairs}, rows, {line({3, 4})}, any_type},
          {"ReduceMedian", {matrix}, rows, {line({2, 1})}},
          {"ReduceQuantile", {line({0, 8})}, {{"q", 0.25}}, {line({2})}},
          {"ArgMin", {matrix}, {}, {{{1, 3}, {1, 0, 1}}}},
          {"ArgMax", {matrix}, {{"axis", -1}, {"keepdims", 0}}, {line({0, 1})}},
          {"CumSum", {bits}, {{"axis", 1}}, {like_matrix({1, 1, 2, 1, 2, 3})}, any_type},
          {"CumProd", {matrix}, {{"axis", 0}}, {like_matrix({3, 0, 2, 3, 0, 0})}},
          {"Diff", {line({1, 2, 4, 8})}, {{"order", 2}}, {line({1, 2})}},
          {"Softmax", {peaks}, {}, {{{1, 2}, {0.5, 0.5}}}},
          {"LogSoftmax", {peaks}, {{"axis", 0}}, {peaks}},
          {"Sort", {matrix}, {}, {like_matrix({0, 2, 3, 0, 1, 5})}},
          {"ArgSort", {matrix}, {{"axis", 0}}, {like_matrix({1, 0, 1, 0, 1, 0})}},
          {"TopK", {line({3, 9, 4})}, {{"k", 2}}, {line({9, 4}), line({1, 2})}},
          {"TopK", {line({3, 9, 4})}, {{"k", 1}, {"largest", 0}}, {line({3}), line({0})}},
          {"Unique", {line({4, 1, 4})}, {}, {line({1, 4}), line({1, 0}), line({1, 0, 1}), line({1, 2})}},
          {"SearchSorted", {line({1, 3, 3}), line({3, 0})}, {{"side", "right"}}, {line({3, 0})}},
          {"BinCount", {line({2, 0, 2})}, {{"minlength", 4}}, {line({1, 0, 2, 0})}},
          {"BinSum", {indices(line({2, 0, 2})), line({1, 2, 4})}, {}, {line({2, 0, 5})}}};
}

inline std::vector<Case> moving_cases() {
  const Array transposed{{3, 2}, {3, 1, 0, 5, 2, 0}};
  const Array row{{1, 3}, {3, 0, 2}};
  std::vector<Case> cases{
      {"Identity", {matrix}, {}, {matrix}},
      {"StopGradient", {matrix}, {}, {matrix}},
      {"Clone", {matrix}, {}, {matrix}},
      {"To", {matrix}, {{"space", Space::name}}, {matrix}},
      {"Transpose", {matrix}, {}, {transposed}},
      {"Transpose", {{{{1, 2, 3}, matrix.values}}}, {{"perm", {2, 0, 1}}}, {{{3, 1, 2}, transposed.values}}},
      {"Squeeze", {row}, {}, {line(row.values)}},
      {"Squeeze", {{{{1, 1, 3}, row.values}}}, {{"axes", {0}}}, {row}},
      {"Unsqueeze", {line(row.values)}, {{"axes", {0}}}, {row}},
      {"Expand", {row}, {{"shape", {2, 1}}}, {like_matrix({3, 0, 2, 3, 0, 2})}},
      {"Slice", {matrix}, {{"starts", {0}}, {"ends", {1}}}, {row}},
      {"Slice",
       {line({1, 2, 3, 4})},
       {{"starts", {-1}}, {"ends", {INT64_MIN}}, {"axes", {-1}}, {"steps", {-2}}},
       {line({4, 2})}},
      {"Split", {line({1, 2, 3})}, {{"num_outputs", 2}}, {line({1, 2}), line({3})}},
      {"Split", {row}, {{"axis", 1}, {"split", {1, 2}}}, {{{1, 1}, {3}}, {{1, 2}, {0, 2}}}},
      {"Flip", {matrix}, {{"axes", {1}}}, {like_matrix({2, 0, 3, 0, 5, 1})}},
      {"Diagonal", {matrix}, {{"offset", 1}}, {line({0, 0})}},
      {"SlidingWindow", {line({1, 2, 3})}, {{"window", {2}}}, {{{2, 2}, {1, 2, 2, 3}}}},
      {"Reshape", {matrix}, {{"shape", {3, -1}}}, {{{3, 2}, matrix.values}}},
      {"Concat", {matrix, row}, {{"axis", 0}}, {{{3, 3}, {3, 0, 2, 1, 5, 0, 3, 0, 2}}}},
      {"Stack", {line({3, 0, 2}), line({1, 5, 0})}, {{"axis", 1}}, {transposed}},
      {"Tile", {line({1, 0})}, {{"repeats", {2}}}, {line({1, 0, 1, 0})}},
      {"Roll", {matrix}, {{"shifts", {1}}, {"axes", {1}}}, {like_matrix({2, 3, 0, 0, 1, 5})}},
      {"Pad", {row, scalar(7)}, {{"pads", {0, 1, 0, 0}}}, {{{1, 4}, {7, 3, 0, 2}}}},
      {"Pad", {line({3, 0, 2})}, {{"pads", {1, 1}}, {"mode", "reflect"}}, {line({0, 3, 0, 2, 0})}},
      {"Trilu", {matrix}, {}, {like_matrix({3, 0, 2, 0, 5, 0})}},
      {"Trilu", {matrix}, {{"upper", 0}, {"k", -1}}, {like_matrix({0, 0, 0, 1, 0, 0})}},
      {"Gather", {matrix, indices(line({1, 1, 0}))}, {}, {{{3, 3}, {1, 5, 0, 1, 5, 0, 3, 0, 2}}}},
      {"GatherElements", {matrix, {{{2, 1}, {2, 1}}, DType::int64}}, {{"axis", 1}}, {{{2, 1}, {2, 5}}}},
      {"ScatterElements", {line({1, 0, 3}), indices(line({1})), line({7})}, {}, {line({1, 7, 3})}},
      {"ScatterElements", {line({1, 0}), indices(line({0, 0})), line({2, 3})}, {{"reduction", "add"}}, {line({6, 0})}},
      {"Compress", {matrix, mask(line({1, 0}))}, {{"axis", 0}}, {row}},
      {"Compress", {matrix, mask(like_matrix({1, 0, 0, 0, 1, 0}))}, {}, {line({3, 5})}},
      {"ArgWhere", {row}, {}, {{{2, 2}, {0, 0, 0, 2}}}},
      {"FlatNonZero", {row}, {}, {line({0, 2})}},
      {"NonZero", {row}, {}, {{{2, 2}, {0, 0, 0, 2}}}}};
  for (Case& each : cases) each.suits = any_type;
  return cases;
}

inline std::vector<Case> product_cases() {
  const Array product{{2, 2}, {9, 2, 1, 10}};
  const Operand segments = indices(line({1, 1, 0}));
  return {{"MatMul", {matrix, tall}, {}, {product}},
          {"RowSparseMatMul", {matrix, tall}, {}, {product}},
          {"Dot", {line({1, 2}), line({3, 4})}, {}, {scalar(11)}},
          {"Outer", {line({1, 2}), line({3, 4})}, {}, {{{2, 2}, {3, 4, 6, 8}}}},
          {"Gemm",
           {tall, matrix, line({1, 2})},
           {{"alpha", 2}, {"beta", 0.5}, {"transA", 1}, {"transB", 1}},
           {{{2, 2}, {18.5, 3, 4.5, 21}}}},
          {"Gemm", {matrix, tall}, {}, {product}},
          {"Einsum", {matrix, tall}, {{"equation", "ij,jk->ki"}}, {{{2, 2}, {9, 1, 2, 10}}}},
          {"GatherGradient",
           {segments, tall},
           {{"shape", {3, 2}}},
           {{{3, 2}, {3, 1, 1, 2, 0, 0}}},
           [](DType type) { return type >= DType::float32; }},
          {"ScatterAddRows", {product, segments, tall, line({2, 1, 1})}, {}, {{{2, 2}, {12, 3, 3, 12}}}},
          {"ScatterAddRows", {product, segments, tall}, {}, {{{2, 2}, {12, 3, 2, 12}}}},
          {"SegmentSum", {tall, segments}, {{"count", 2}}, {{{2, 2}, {3, 1, 1, 2}}}},
          {"SegmentMean", {tall, segments}, {{"count", 2}}, {{{2, 2}, {3, 1, 0.5, 1}}}},
          {"LogisticLoss", {line({0}), line({1})}, {}, {line({std::numbers::ln2_v<Real>}), line({-0.5})}},
          {"SoftmaxCrossEntropy",
           {{{{1, 2}, {3, 3}}}, indices(line({1}))},
           {},
           {line({std::numbers::ln2_v<Real>}), {{1, 2}, {0.5, -0.5}}}},
          {"SoftmaxCrossEntropy",
           {{{{1, 2}, {3, 3}}}, {{{1, 2}, {1, 0}}}},
           {},
           {line({std::numbers::ln2_v<Real>}), {{1, 2}, {-0.5, 0.5}}}},
          {"SquaredDistance", {{{{1, 2}, {3, 1}}}, {{{1, 2}, {1, 2}}}}, {}, {line({5}), {{1, 2}, {4, -2}}}}};
}

inline std::vector<Case> creation_cases() {
  std::vector<Case> cases{
      {"ConstantOfShape", {}, {{"shape", {2}}, {"value", 1}}, {line({1, 1})}, any_type},
      {"ConstantOfShape", {}, {{"shape", {1}}}, {line({0})}, any_type},
      {"Range", {}, {{"start", 1}, {"limit", 6}, {"delta", 2}}, {line({1, 3, 5})}},
      {"Range", {}, {{"limit", 2}}, {line({0, 1})}},
      {"LinSpace", {}, {{"start", 1}, {"stop", 2}, {"count", 3}}, {line({1, 1.5, 2})}},
      {"Eye", {}, {{"rows", 2}, {"columns", 3}, {"k", 1}}, {like_matrix({0, 1, 0, 0, 0, 1})}, any_type},
      {"Csr",
       {indices(line({0, 2, 4})), indices(line({2, 0, 0, 1})), line({2, 3, 1, 5})},
       {{"shape", {2, 3}}},
       {matrix}},
      {"Csc",
       {indices(line({0, 2, 3, 4})), indices(line({0, 1, 1, 0})), line({3, 1, 5, 2})},
       {{"shape", {2, 3}}},
       {matrix}},
      {"Coo",
       {indices(line({1, 0, 0, 1})), indices(line({1, 0, 2, 0})), line({5, 3, 2, 1})},
       {{"shape", {2, 3}}},
       {matrix}},
      {"RowSparse", {indices(line({1, 0})), like_matrix({1, 5, 0, 3, 0, 2})}, {{"shape", {2, 3}}}, {matrix}},
      {"CastIndices", {matrix}, {{"to", "int64"}}, {matrix}}};
  for (const char* name : {"ToCsr", "ToCsc", "ToCoo", "ToRowSparse", "ToDense", "SumDuplicates", "EliminateZeros"}) {
    cases.push_back({name, {matrix}, {}, {matrix}});
  }
  return cases;
}

/// The first step of each, from a weight of 2 with a gradient of 1, beside a row that has none.
inline std::vector<Case> optimizer_cases() {
  const auto column = [](Real first, Real second) { return Array{{2, 1}, {first, second}}; };
  const std::vector<Operand> start{column(2, 0), column(1, 0)};
  std::vector<Case> cases{
      {"Ftrl",
       {column(0, 0), column(2, 0)},
       {{"alpha", 0.5}, {"l1", 0.1}, {"l2", 1}},
       {column(-1.9L / 7, 0), column(2, 0), column(4, 0)}},
      {"Adagrad", start, {{"rate", 0.1}, {"weight_decay", 0.5}, {"epsilon", 1e-30}}, {column(1.9L, 0), column(4, 0)}},
      {"Adam",
       start,
       {{"rate", 0.5}, {"beta1", 0.75}, {"beta2", 0.5}, {"epsilon", 1}, {"weight_decay", 0.5}, {"decoupled", 1}},
       {column(1.25, 0), column(0.25, 0), column(0.5, 0), scalar(1)}},
      {"Sgd",
       start,
       {{"rate", 0.25}, {"momentum", 0.5}, {"weight_decay", 0.5}, {"nesterov", 1}},
       {column(1.25, 0), column(2, 0)}}};
  for (std::size_t index = 0, count = cases.size(); index < count; ++index) {
    cases.push_back(cases[index]);
    cases.back().name.insert(0, "Sparse");
  }
  return cases;
}

}  // namespace tenspan_test
