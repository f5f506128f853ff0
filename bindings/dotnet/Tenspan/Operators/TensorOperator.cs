using Tenspan.Interop;

namespace Tenspan;

/// <summary>A tensor without its elements.</summary>
/// <param name="Shape">The extent of each axis.</param>
/// <param name="ElementType">The type of the elements.</param>
/// <param name="Layout">How they are stored.</param>
/// <param name="IndexType">That of a sparse tensor's indices.</param>
public sealed record TensorSpec(
    IReadOnlyList<long> Shape,
    ElementType ElementType,
    TensorLayout Layout = TensorLayout.Dense,
    ElementType IndexType = ElementType.Int32);

/// <summary>
/// An operator with its attributes settled, which any threads may run. A null input is an optional one that is left
/// out.
/// </summary>
public sealed unsafe partial class TensorOperator : IDisposable
{
    private readonly OperatorHandle handle;

    internal TensorOperator(nint raw) => handle = new(raw);

    /// <summary>Runs it, and returns its outputs.</summary>
    public AnyTensor[] Run(params ReadOnlySpan<AnyTensor?> inputs) => Run(inputs, TensorRandom.Shared);

    /// <summary>The same, with random numbers from a given generator.</summary>
    public AnyTensor[] Run(ReadOnlySpan<AnyTensor?> inputs, TensorRandom random)
    {
        ArgumentNullException.ThrowIfNull(random);
        AnyTensor?[] tensors = [.. inputs];
        using Borrowed op = new(handle);
        nint raw = op.Raw;
        return random.Draw(generator => Dispatch.Run(raw, tensors, generator));
    }

    /// <summary>Runs it, and writes its first output over a dense tensor of that shape, type and device.</summary>
    public void RunInto(ReadOnlySpan<AnyTensor?> inputs, AnyTensor destination)
    {
        ArgumentNullException.ThrowIfNull(destination);
        using Borrowed op = new(handle);
        Dispatch.ApplyInto(op.Raw, inputs.ToArray(), destination);
    }

    /// <summary>
    /// A gradient for each input, from a run's inputs and outputs and the gradients for its first outputs. An input
    /// that has none gets a tensor of shape [0].
    /// </summary>
    public AnyTensor[] Backward(
        ReadOnlySpan<AnyTensor?> inputs, ReadOnlySpan<AnyTensor> outputs, ReadOnlySpan<AnyTensor> gradients)
    {
        using Borrowed op = new(handle);
        using BorrowedTensors given = new(inputs.ToArray()), results = new(outputs.ToArray());
        using BorrowedTensors slopes = new(gradients.ToArray());
        Native.tenspan_backward(
            op.Raw, given.Raw, inputs.Length, results.Raw, outputs.Length, slopes.Raw, gradients.Length,
            out TensorList list).Check();
        return AnyTensor.From(list);
    }

    /// <summary>What the outputs would be, without running it. Only some custom operators can tell.</summary>
    public TensorSpec[] Infer(params ReadOnlySpan<TensorSpec> inputs)
    {
        Description[] given = Array.ConvertAll(inputs.ToArray(), Describe);
        using Borrowed op = new(handle);
        Native.tenspan_infer(op.Raw, given, given.Length, [], 0, out long count).Check();
        var outputs = new Description[count];
        Native.tenspan_infer(op.Raw, given, given.Length, outputs, outputs.Length, out _).Check();
        return Array.ConvertAll(outputs, ToSpec);
    }

    /// <summary>Lets go of the operator and its state now. It is optional, and may be repeated.</summary>
    public void Dispose() => handle.Dispose();

    internal NativeTensor<T> Apply<T>(ReadOnlySpan<AnyTensor?> inputs, NativeTensor<T>? destination) where T : unmanaged
    {
        using Borrowed op = new(handle);
        return Dispatch.WithOptional(op.Raw, inputs, destination);
    }

    private static Description Describe(TensorSpec spec)
    {
        ArgumentNullException.ThrowIfNull(spec?.Shape, "inputs");
        Description dense = Description.Of(spec.ElementType, [.. spec.Shape]);
        return dense with { Layout = spec.Layout, IndexType = spec.IndexType };
    }

    private static TensorSpec ToSpec(Description found) => new(
        found.Shape.Items[..(int)found.Rank].ToArray(),
        found.ElementType,
        found.Layout,
        found.Layout == TensorLayout.Dense ? ElementType.Int32 : found.IndexType);
}
