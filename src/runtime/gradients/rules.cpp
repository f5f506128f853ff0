#include "rules.hpp"

#include <map>

#include "../kernels/options.hpp"
#include "tenspan/autodiff/rules/fourier.hpp"
#include "tenspan/autodiff/rules/layers/rotary.hpp"
#include "tenspan/autodiff/rules/linalg.hpp"
#include "tenspan/autodiff/rules/losses.hpp"
#include "value.hpp"

namespace tenspan::detail::autodiff::by_name {
namespace {

using standard::Arguments;

/// A node as it is, and a rule as a node.
template <class Rule>
NodeHandle node_of(Rule rule) {
  if constexpr (std::same_as<Rule, NodeHandle>) {
    return rule;
  } else {
    return NodeHandle(new RuleNode<Rule, Kind>(std::move(rule)));
  }
}

struct Entry {
  RuleMaker make;
  bool takes_complex;
};

class RuleTable {
 public:
  /// `Make` takes the call's `Arguments`, and gives a rule or a node.
  template <class Make>
  void add(std::initializer_list<std::string_view> names, Make /*make*/, bool takes_complex = true) {
    const RuleMaker maker = [](OperatorContext& context) { return node_of(Make{}(Arguments(context))); };
    for (const std::string_view name : names) entries[name] = {maker, takes_complex};
  }

  /// For a rule that has no settings.
  template <class Rule>
  void add(std::initializer_list<std::string_view> names, bool takes_complex = true) {
    add(names, [](const Arguments& /*in*/) { return Rule{}; }, takes_complex);
  }

  std::map<std::string_view, Entry> entries;
};

constexpr bool reals_only = false;

void add_elementwise(RuleTable& table) {
  table.add<AddRule>({"Add"});
  table.add<SubtractRule>({"Sub"});
  table.add<MultiplyRule>({"Mul"});
  table.add<DivideRule>({"Div"});
  table.add<PowerRule>({"Pow"});
  table.add<CopysignRule>({"CopySign"});
  table.add<HypotRule>({"Hypot"});
  table.add<Arctan2Rule>({"Atan2"});
  table.add<ExtremeOfInputsRule>({"Min", "Max"});
  table.add<ClipRule>({"Clip"});
  table.add<WhereRule>({"Where"});
  table.add<ReluRule>({"Relu"});
  table.add<PreluRule>({"PRelu"});
  table.add<FlatRule>({"Floor", "Ceil", "Trunc", "Round", "FloorDiv"});
  table.add<IdentityRule>({"Identity", "Clone", "Cast", "To", "Real"});
  table.add<NegativeRule>({"Neg"});
  table.add<AbsRule>({"Abs"});
  table.add<ImagRule>({"Imag"});
  table.add<ConjugateRule>({"Conj"});
  table.add<AngleRule>({"Angle"});
  table.add({"Sign"}, [](const Arguments& in) {
    return in.context().dtype() >= DType::complex64 ? node_of(SignRule{}) : node_of(FlatRule{});
  });
  table.add({"Mod"},
            [](const Arguments& in) { return in.flag("fmod") ? node_of(FmodRule{}) : node_of(RemainderRule{}); });
  table.add({"Dropout"}, [](const Arguments& in) { return DropoutRule{{}, in.real("ratio")}; });
}

/// A loss of 16-bit floats has rounded the gradient that it gave, so this finds that again in `float`.
template <class Rule>
struct WidenedLossRule : Reading<all_inputs> {
  void operator()(const Call<Kind>& call) const {
    Rule::carry_back(call, [&] { return Value(call_all(call.node().op(), {call.input(0), call.input(1)})[1]); });
  }
};

template <class Rule>
void add_loss(RuleTable& table, std::string_view name) {
  table.add({name}, [](const Arguments& in) {
    return size_of(in.context().dtype()) == 2 ? node_of(WidenedLossRule<Rule>{}) : node_of(Rule{});
  });
}

void add_functions(RuleTable& table) {
  table.add<SquareRule>({"Square"});
  table.add<SqrtRule>({"Sqrt"});
  table.add<CbrtRule>({"Cbrt"});
  table.add<ReciprocalRule>({"Reciprocal"});
  table.add<ExpRule>({"Exp"});
  table.add<Exp2Rule>({"Exp2"});
  table.add<Expm1Rule>({"Expm1"});
  table.add<LogRule>({"Log"});
  table.add<Log2Rule>({"Log2"});
  table.add<Log10Rule>({"Log10"});
  table.add<Log1pRule>({"Log1p"});
  table.add<SinRule>({"Sin"});
  table.add<CosRule>({"Cos"});
  table.add<TanRule>({"Tan"});
  table.add<ArcsinRule>({"Asin"});
  table.add<ArccosRule>({"Acos"});
  table.add<ArctanRule>({"Atan"});
  table.add<SinhRule>({"Sinh"});
  table.add<CoshRule>({"Cosh"});
  table.add<TanhRule>({"Tanh"});
  table.add<ArcsinhRule>({"Asinh"});
  table.add<ArccoshRule>({"Acosh"});
  table.add<ArctanhRule>({"Atanh"});
  table.add<ErfRule>({"Erf"});
  table.add<SigmoidRule>({"Sigmoid"});
  add_loss<LogisticLossRule>(table, "LogisticLoss");
  add_loss<CrossEntropyRule>(table, "SoftmaxCrossEntropy");
  add_loss<SquaredDistanceRule>(table, "SquaredDistance");
}

/// The view that an operator would make of a row-major input. It touches no element, so any address will do.
ViewRule view_rule(const Arguments& in) {
  ErasedTensor whole = ErasedTensor::of(in.context().input(0));
  whole.layout = Layout("backward", in.shape(0));
  const AnyTensor given = whole.to_any(ErasedTensor::storage_of(in.context().input(0)));
  const ErasedTensor view = ErasedTensor::of(call_one(in.name(), {given}, in.context().attributes()));
  const auto bytes = reinterpret_cast<std::intptr_t>(view.data) - reinterpret_cast<std::intptr_t>(whole.data);
  return {{}, {view.layout, bytes / static_cast<std::intptr_t>(size_of(view.dtype))}};
}

/// The second input is the mask.
struct CompressRule : Reading<input_bit(1)> {
  void operator()(const Call<Kind>& call) const {
    const Value positions = call_one("FlatNonZero", {call.mask(1)});
    if (!axis) return give_moved(call, positions);
    give_taken(call, positions, Axis(*axis).resolve("compress", call.shape(0).size()), false);
  }

  std::optional<std::int64_t> axis;
};

/// For packing and unpacking, whose second input is the lengths.
struct PackingRule : Reading<input_bit(1)> {
  void operator()(const Call<Kind>& call) const {
    const auto packed = [&](const Value& padded) {
      return call_one("PackSequences", {padded, call.indices(1)}, {{"batch_first", batch_first}});
    };
    if (unpacks) return call.give(0, packed(call.gradient()));
    give_moved(call, packed(positions_beside(call.gradient(), call.shape(0))));
  }

  bool batch_first;
  bool unpacks;
};

void add_rearranging(RuleTable& table) {
  table.add({"Transpose", "Squeeze", "Unsqueeze", "Expand", "Slice", "Flip", "Diagonal", "SlidingWindow"},
            [](const Arguments& in) { return view_rule(in); });
  table.add<ReshapeRule>({"Reshape"});
  table.add<TileRule>({"Tile"});
  table.add<ScatterRowsRule>({"ScatterAddRows"});
  table.add<BinSumRule>({"BinSum"});
  table.add({"Split"}, [](const Arguments& in) { return SplitRule{{}, in.axis()}; });
  table.add({"Concat", "Stack"}, [](const Arguments& in) { return JoinRule{{}, in.axis(), in.name() == "Stack"}; });
  table.add({"Roll"}, [](const Arguments& in) { return RollRule{{}, in.extents("shifts"), in.axes()}; });
  table.add({"FftShift"},
            [](const Arguments& in) { return centering_rule(in.shape(0), in.axes(), in.flag("inverse")); });
  table.add({"Trilu"}, [](const Arguments& in) { return TriangleRule{{}, in.integer("k"), in.flag("upper")}; });
  table.add({"Pad"}, [](const Arguments& in) {
    if (pad_mode(in) == PadMode::constant) return node_of(ConstantPadRule{{}, pad_widths(in)});
    return node_of(MirrorPadRule{{}, pad_widths(in), pad_mode(in)});
  });
  table.add({"Gather"}, [](const Arguments& in) { return TakeRule{{}, in.axis()}; });
  table.add({"GatherElements"}, [](const Arguments& in) { return GatherRule{{}, in.axis()}; });
  table.add({"ScatterElements"},
            [](const Arguments& in) { return ScatterRule{{}, in.axis(), in.attribute("reduction").text() == "add"}; });
  table.add({"Compress"}, [](const Arguments& in) { return CompressRule{{}, in.optional_integer("axis")}; });
  table.add({"SegmentSum", "SegmentMean"},
            [](const Arguments& in) { return SegmentRule{{}, in.name() == "SegmentMean"}; });
  table.add({"Sort"}, [](const Arguments& in) { return SortRule{{}, in.axis()}; });
  table.add({"TopK"}, [](const Arguments& in) { return TopKRule{{}, in.axis()}; });
  table.add({"PackSequences", "UnpackSequences"}, [](const Arguments& in) {
    return PackingRule{{}, in.flag("batch_first"), in.name() == "UnpackSequences"};
  });
}

/// Over the attribute `axes`, or for a global pooling over all but the first two.
template <class Slope>
ReductionRule<Slope> reduction(const Arguments& in, Slope slope) {
  return {in.has("axes") ? in.axes() : all_axes(in.shape(0).size()).part(2, in.shape(0).size()), slope};
}

void add_reductions(RuleTable& table) {
  table.add({"ReduceSum"}, [](const Arguments& in) { return reduction(in, SumSlope{}); });
  table.add({"ReduceMean", "GlobalAveragePool"}, [](const Arguments& in) { return reduction(in, MeanSlope{}); });
  table.add({"ReduceProd"}, [](const Arguments& in) { return reduction(in, ProductSlope{}); });
  table.add({"ReduceMin", "ReduceMax", "GlobalMaxPool"},
            [](const Arguments& in) { return reduction(in, ExtremeSlope{}); });
  table.add({"ReduceVar"}, [](const Arguments& in) { return reduction(in, VarianceSlope{{}, in.real("ddof")}); });
  table.add({"ReduceStd"}, [](const Arguments& in) { return reduction(in, DeviationSlope{{}, in.real("ddof")}); });
  table.add({"ReduceLogSumExp"}, [](const Arguments& in) { return reduction(in, LogSumExpSlope{}); });
  table.add({"ReduceL1", "ReduceL2", "ReduceNorm"}, [](const Arguments& in) {
    return reduction(in, NormSlope{{}, in.optional_real("ord").value_or(in.name() == "ReduceL1" ? 1 : 2)});
  });
  table.add({"ReduceMedian", "ReduceQuantile"},
            [](const Arguments& in) { return reduction(in, QuantileSlope{{}, in.optional_real("q").value_or(0.5)}); });
  table.add({"CumSum"}, [](const Arguments& in) { return CumulativeSumRule{{}, in.axis()}; });
  table.add({"CumProd"}, [](const Arguments& in) { return CumulativeProductRule{{}, in.axis()}; });
  table.add({"Diff"}, [](const Arguments& in) { return DifferenceRule{{}, in.integer("order"), in.axis()}; });
  table.add({"Softmax"}, [](const Arguments& in) { return SoftmaxRule{{}, in.axis()}; });
  table.add({"LogSoftmax"}, [](const Arguments& in) { return LogSoftmaxRule{{}, in.axis()}; });
}

void add_products(RuleTable& table) {
  table.add({"MatMul"}, [](const Arguments& in) {
    const auto is_sparse = [&](int input) { return in.context().input(input).layout_name() != Dense<Host>::name; };
    if (is_sparse(0) || is_sparse(1)) return node_of(SparseProductRule<void>{{}, is_sparse(0)});
    return node_of(MatmulRule{});
  });
  table.add({"Dot"}, [](const Arguments& in) {
    if (dot_is_matmul(in.shape(0), in.shape(1))) return node_of(MatmulRule{});
    return node_of(EinsumRule::of_dot(in.shape(0), in.shape(1)));
  });
  table.add({"Rotary"},
            [](const Arguments& in) { return RotaryRule{{in.flag("interleaved"), in.optional_integer("width")}}; });
  table.add<OuterRule>({"Outer"});
  table.add({"Gemm"}, [](const Arguments& in) {
    return GemmRule{{}, in.real("alpha"), in.real("beta"), {in.flag("transA"), in.flag("transB")}};
  });
  table.add({"Einsum"}, [](const Arguments& in) {
    std::vector<Shape> shapes;
    shapes.reserve(in.count());
    for (std::int64_t input = 0; input < in.count(); ++input) shapes.push_back(in.shape(input));
    return EinsumRule(in.attribute("equation").text(), shapes);
  });
}

FourierRule fourier_rule(const Arguments& in) {
  const std::string_view name = in.name();
  const FourierKind kind = name == "Fft"    ? FourierKind::forward
                           : name == "Ifft" ? FourierKind::inverse
                           : name == "Rfft" ? FourierKind::from_real
                                            : FourierKind::to_real;
  const fft::AxesOptions options = axes_options(in);
  return {FourierSteps("backward", kind, in.shape(0), options, in.shape(0).size()), options.norm};
}

void add_numerics(RuleTable& table) {
  table.add<SolveRule>({"LinalgSolve"});
  table.add({"LinalgSolveTriangular"}, [](const Arguments& in) { return SolveRule{triangular_options(in)}; });
  table.add<InverseRule>({"LinalgInv"});
  table.add({"LinalgCholesky"}, [](const Arguments& in) { return CholeskyRule{{}, in.flag("upper")}; });
  table.add<DeterminantRule>({"LinalgDet"}, reals_only);
  table.add<SlogdetRule>({"LinalgSlogdet"}, reals_only);
  table.add<EighRule>({"LinalgEigh"}, reals_only);
  table.add({"LinalgEigvalsh"}, [](const Arguments& in) { return EigenvaluesRule{{}, in.flag("upper")}; }, reals_only);
  table.add<SvdRule>({"LinalgSvd"}, reals_only);
  table.add<SingularValuesRule>({"LinalgSvdvals"}, reals_only);
  table.add({"Fft", "Ifft", "Rfft", "Irfft"}, [](const Arguments& in) { return fourier_rule(in); });
  table.add({"Dct", "Idct"},
            [](const Arguments& in) { return CosineRule{{}, cosine_options(in), in.name() == "Idct"}; });
}

RuleTable all_rules() {
  RuleTable table;
  for (const auto add : {add_elementwise, add_functions, add_rearranging, add_reductions, add_products, add_numerics})
    add(table);
  return table;
}

}  // namespace
}  // namespace tenspan::detail::autodiff::by_name

void tenspan::detail::StandardBackward::add_shared_rules(std::string_view name, const OperatorKernel& kernel) {
  static const auto table = autodiff::by_name::all_rules();
  const auto entry = table.entries.find(name);
  const auto dense_count = std::ranges::count(kernel.layouts, Dense<Host>::name);
  const bool is_served = dense_count == std::ssize(kernel.layouts) || (name == "MatMul" && dense_count > 0);
  if (entry == table.entries.end() || !is_served) return;
  for (const DType dtype : kernel.types) {
    if (autodiff::by_name::has_gradient(dtype) && (dtype < DType::complex64 || entry->second.takes_complex))
      rules[static_cast<int>(dtype)] = entry->second.make;
  }
}
