namespace Tenspan;

/// <summary>
/// Makes layers, in PyTorch's shapes and order of gates. Each keeps its own copy of the weights, packed for its kernel
/// and on their device. It never changes, so any threads may share it. If a weight is a variable, the layer shares its
/// weights instead, and so can be trained.
/// </summary>
public static partial class Layer
{
    /// <summary>From <c>[..., inputs]</c> to <c>[..., outputs]</c>, by a weight of <c>[outputs, inputs]</c>.</summary>
    public static Layer<T> Linear<T>(
        NativeTensor<T> weight, NativeTensor<T>? bias = null, Activation activation = default)
        where T : unmanaged => Weighted("Linear", activation.AddTo([]), weight, bias);

    /// <summary>
    /// A convolution of <c>[batch, inputs, ...]</c> over one to three axes, by a weight of
    /// <c>[outputs, inputs / groups, kernel...]</c>.
    /// </summary>
    public static Layer<T> Conv<T>(NativeTensor<T> weight, NativeTensor<T>? bias = null, ConvOptions? options = null)
        where T : unmanaged => Weighted("Conv", (options ?? new()).Attributes, weight, bias);

    /// <summary>A transposed one, by a weight of <c>[inputs, outputs / groups, kernel...]</c>.</summary>
    public static Layer<T> ConvTranspose<T>(
        NativeTensor<T> weight, NativeTensor<T>? bias = null, ConvTransposeOptions? options = null)
        where T : unmanaged => Weighted("ConvTranspose", (options ?? new()).Attributes, weight, bias);

    private static Layer<T> Weighted<T>(
        string name, OperatorAttributes attributes, NativeTensor<T> weight, NativeTensor<T>? bias)
        where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(weight);
        return new(new(name, attributes, 1, [weight, bias]));
    }
}

/// <summary>A layer with one input and one result. The static class <see cref="Layer"/> makes one.</summary>
public sealed class Layer<T> : IDisposable where T : unmanaged
{
    private readonly WeightedOperator<T> resolved;

    internal Layer(WeightedOperator<T> resolved) => this.resolved = resolved;

    /// <summary>Gives a new tensor, or writes into the destination and returns that.</summary>
    public NativeTensor<T> Run(NativeTensor<T> input, NativeTensor<T>? destination = null) =>
        resolved.Apply(input, destination);

    /// <summary>Lets go of the weights now. It is optional, and may be repeated.</summary>
    public void Dispose() => resolved.Dispose();
}
