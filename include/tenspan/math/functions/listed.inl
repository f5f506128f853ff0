// The functions that a table may hold loops for. A function's place in the list names it in every target.

namespace tenspan::detail::TENSPAN_TARGET {

template <ActivationKind Kind, class T>
using ActivationOf = Activate<Kind, std::conditional_t<std::same_as<T, double>, double, float>>;

/// Those whose time goes on arithmetic, and not on memory.
template <class T>
using HotFunctions =
    TypeList<Exp, Exp2, Expm1, Log, Log2, Log10, Log1p, Power, Cbrt, Hypot, Sin, Cos, Tan, Arcsin, Arccos, Arctan,
             Arctan2, Sinh, Cosh, Tanh, Arcsinh, Arccosh, Arctanh, Erf, InverseErf, LogAddExp, Sigmoid, LogisticLoss,
             LogisticGradient, ActivationOf<ActivationKind::elu, T>, ActivationOf<ActivationKind::silu, T>,
             ActivationOf<ActivationKind::gelu, T>, ActivationOf<ActivationKind::gelu_tanh, T>,
             ActivationOf<ActivationKind::hard_sigmoid, T>, ActivationOf<ActivationKind::softplus, T>>;

template <class T>
using ArithmeticFunctions =
    TypeList<Add, Subtract, Multiply, MultiplyAdd, Erfc, LogGamma, Divide, Fmod, Remainder, FloorDivide, Negative,
             Absolute, Sign, Copysign, Square, Sqrt, Reciprocal, Minimum, Maximum, Clip, Floor, Ceil, Trunc, Rint,
             RoundDecimals, ReplaceNonFinite, Weigh, ParametricRelu, Normalised, ActivationOf<ActivationKind::clip, T>,
             ActivationOf<ActivationKind::leaky_relu, T>, ActivationOf<ActivationKind::hard_swish, T>>;

using LogicFunctions =
    TypeList<Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, IsNan, IsInf, IsFinite, IsClose, LogicalAnd,
             LogicalOr, LogicalXor, LogicalNot, BitwiseAnd, BitwiseOr, BitwiseXor, BitwiseNot, LeftShift, RightShift,
             Where, Convert<bool>, Convert<std::uint8_t>, Convert<std::int32_t>, Convert<std::int64_t>,
             Convert<float16>, Convert<bfloat16>, Convert<float>, Convert<double>>;

/// For elements of type `T`.
template <class T>
using ListedFunctions = joined_t<HotFunctions<T>, ArithmeticFunctions<T>, LogicFunctions>;

}  // namespace tenspan::detail::TENSPAN_TARGET
