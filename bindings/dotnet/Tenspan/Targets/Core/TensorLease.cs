using System.Diagnostics.CodeAnalysis;
using System.Numerics.Tensors;
using Tenspan.Interop;
using Tenspan.Memory;

namespace Tenspan;

/// <summary>
/// Keeps any host tensor's elements valid for the length of a <c>using</c>. Declare it as <c>using var lease = ...</c>,
/// so that the compiler keeps its spans from outliving it. Any other way to hold or end it is a build error in C#.
/// </summary>
public readonly unsafe ref struct TensorLease<T> : IDisposable where T : unmanaged
{
    private readonly TensorFacts facts;
    private readonly TensorPin? pin;

    internal TensorLease(NativeTensor<T> tensor)
    {
        facts = tensor.Facts;
        facts.RequireHost();
        pin = new(tensor.Handle, 0);
    }

    /// <summary>The elements of a contiguous, writable tensor.</summary>
    [UnscopedRef]
    public Span<T> Span => new(Address("use ReadOnlySpan"), SpanShape.FlatLength(facts));

    /// <summary>The elements of a contiguous tensor.</summary>
    [UnscopedRef]
    public ReadOnlySpan<T> ReadOnlySpan => new(Address(), SpanShape.FlatLength(facts));

    /// <summary>The elements of a writable tensor, with their shape and strides.</summary>
    [UnscopedRef]
    public TensorSpan<T> TensorSpan => Shaped(Address("use ReadOnlyTensorSpan"));

    /// <summary>The elements, with their shape and strides.</summary>
    [UnscopedRef]
    public ReadOnlyTensorSpan<T> ReadOnlyTensorSpan => Shaped(Address());

    /// <summary>Ends the lease. Leave this call to <c>using</c>.</summary>
    public void Dispose() => pin?.Unpin();

    private TensorSpan<T> Shaped(T* first) => SpanShape.ToTensorSpan(facts, ref *first, SpanShape.Reach(facts));

    private T* Address(string? remedyIfReadOnly = null)
    {
        ObjectDisposedException.ThrowIf(pin is null || pin.HasEnded, typeof(TensorLease<T>));
        if (remedyIfReadOnly is not null) facts.RequireWritable(remedyIfReadOnly);
        return (T*)pin.Address;
    }
}
