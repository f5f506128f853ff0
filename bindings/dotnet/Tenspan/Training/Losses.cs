namespace Tenspan;

/// <summary>
/// Each gives a loss for each example, and the gradient of their sum with respect to its first argument. For
/// variables, call <see cref="NativeTensor{T}.Backward"/> on the mean of the losses.
/// </summary>
public static class Losses
{
    /// <summary>For labels of 1, 0 or a chance between, in the logits' shape. A negative one counts as 0.</summary>
    public static (NativeTensor<T> Loss, NativeTensor<T> Gradient) Logistic<T>(
        NativeTensor<T> logits, NativeTensor<T> labels)
        where T : unmanaged => Run("LogisticLoss", logits, labels);

    /// <summary>
    /// For an int or long class for each line along the last axis, or for chances in the logits' shape.
    /// </summary>
    public static (NativeTensor<T> Loss, NativeTensor<T> Gradient) SoftMaxCrossEntropy<T, TLabel>(
        NativeTensor<T> logits, NativeTensor<TLabel> labels)
        where T : unmanaged where TLabel : unmanaged => Run("SoftmaxCrossEntropy", logits, labels);

    /// <summary>The sums of the squared differences along the last axis.</summary>
    public static (NativeTensor<T> Loss, NativeTensor<T> Gradient) SquaredDistance<T>(
        NativeTensor<T> x, NativeTensor<T> y)
        where T : unmanaged => Run("SquaredDistance", x, y);

    private static unsafe (NativeTensor<T>, NativeTensor<T>) Run<T>(
        string name, NativeTensor<T> first, AnyTensor second)
        where T : unmanaged
    {
        AnyTensor[] results = Dispatch.All(name, null, [first, second]);
        return (results[0].As<T>(), results[1].As<T>());
    }
}
