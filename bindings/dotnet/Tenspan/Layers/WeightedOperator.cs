namespace Tenspan;

/// <summary>
/// An operator and its weights, which are its last inputs. It packs a copy of plain weights once. Variables change from
/// step to step, so it shares those, and hands them to each run.
/// </summary>
internal sealed class WeightedOperator<T> : IDisposable where T : unmanaged
{
    private readonly TensorOperator resolved;
    private readonly NativeTensor<T>?[] shared = [];
    private readonly Func<NativeTensor<T>?[], AnyTensor?[]> arrange;

    /// <param name="name">The operator's.</param>
    /// <param name="attributes">Its settings.</param>
    /// <param name="first">The input at which the weights start.</param>
    /// <param name="weights">Of which the first is not null.</param>
    /// <param name="arrange">Makes the operator's inputs from the weights, if they are not those themselves.</param>
    public WeightedOperator(
        string name, OperatorAttributes attributes, int first, NativeTensor<T>?[] weights,
        Func<NativeTensor<T>?[], AnyTensor?[]>? arrange = null)
    {
        NativeTensor<T> weight = weights[0] ?? throw new ArgumentNullException(nameof(weights));
        this.arrange = arrange ?? (given => [.. given]);
        bool isTrained = weights.Any(given => given is { IsVariable: true });
        attributes["keep_weights"] = !isTrained;
        resolved = Operators.Resolve(name, attributes);
        if (isTrained)
        {
            shared = Array.ConvertAll(weights, given => given is null ? null : TensorScope.Detach(given.Alias()));
            return;
        }

        using TensorScope scope = new();
        resolved.Run(
            [NativeTensor.Uninitialized<T>([0], weight.Device), .. new AnyTensor?[first - 1], .. this.arrange(weights)]);
    }

    public NativeTensor<T> Apply(NativeTensor<T> input, NativeTensor<T>? destination)
    {
        ArgumentNullException.ThrowIfNull(input);
        return shared.Length == 0
            ? resolved.Apply([input], destination)
            : resolved.Apply([input, .. arrange(shared)], destination);
    }

    public AnyTensor[] Run(ReadOnlySpan<AnyTensor?> inputs)
    {
        if (shared.Length == 0) return resolved.Run(inputs);
        using TensorScope scope = new();
        return Array.ConvertAll(resolved.Run([.. inputs, .. arrange(shared)]), scope.Keep);
    }

    public void Dispose()
    {
        resolved.Dispose();
        foreach (NativeTensor<T>? weight in shared) weight?.Dispose();
    }
}
