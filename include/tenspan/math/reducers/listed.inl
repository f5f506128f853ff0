// The reducers that a table may hold loops for. A reducer's place in the list names it in every target.

namespace tenspan::detail::TENSPAN_TARGET {

template <class T>
using BasicReducers = TypeList<Sum<T>, Product<T>, Mean<T>, Extreme<false, T>, Extreme<true, T>, Quantifier<false, T>,
                               Quantifier<true, T>, CountNonzero<T>, ArgExtreme<false, T>, ArgExtreme<true, T>>;

template <class T>
using FloatReducers =
    TypeList<LogSumExp<T>, Doubting<QuickSquares<Variance, T>>, SureSquares<Variance, SafeVariance, T>,
             Doubting<QuickSquares<EuclideanNorm, T>>, SureSquares<EuclideanNorm, SafeEuclideanNorm, T>>;

template <class T>
using RarerReducers = TypeList<LowOrderNorm<T>, ExtremeNorm<true, T>, HighOrderNorm<true, T>, SumOfPresent<T>,
                               CountOfPresent<T>, ExtremeOfPresent<false, T>, ExtremeOfPresent<true, T>>;

/// For elements of type `T`.
template <class T>
using ListedReducers = joined_t<BasicReducers<T>, std::conditional_t<RealFloat<T>, FloatReducers<T>, TypeList<>>,
                                std::conditional_t<std::floating_point<T>, RarerReducers<T>, TypeList<>>>;

}  // namespace tenspan::detail::TENSPAN_TARGET
