using System.Runtime.CompilerServices;

// C# 9 to 12 have no params of spans, and do not infer a span's type from an array. Later versions heed the priorities,
// and take the overloads for spans. Every target has these, so that a library built for an older one runs on a newer.
namespace Tenspan;

public static partial class NativeTensor
{
    /// <inheritdoc cref="Create{T}(ReadOnlySpan{T})"/>
    [OverloadResolutionPriority(-1)]
    public static NativeTensor<T> Create<T>(T[] values) where T : unmanaged => Create(values.AsReadOnlySpan());

    /// <inheritdoc cref="Create{T}(ReadOnlySpan{T}, ReadOnlySpan{long})"/>
    [OverloadResolutionPriority(-1)]
    public static NativeTensor<T> Create<T>(T[] values, ReadOnlySpan<long> shape) where T : unmanaged =>
        Create(values.AsReadOnlySpan(), shape);

    /// <inheritdoc cref="Create{T}(ReadOnlySpan{T}, ReadOnlySpan{long})"/>
    [OverloadResolutionPriority(-1)]
    public static NativeTensor<T> Create<T>(T[] values, params long[] shape) where T : unmanaged =>
        Create(values, shape.AsReadOnlySpan());

    /// <inheritdoc cref="Wrap{T}(Memory{T}, ReadOnlySpan{long})"/>
    [OverloadResolutionPriority(-1)]
    public static NativeTensor<T> Wrap<T>(T[] array, params long[] shape) where T : unmanaged => Wrap(array, shape.AsReadOnlySpan());

    /// <inheritdoc cref="Zeros{T}(ReadOnlySpan{long}, TensorDevice)"/>
    [OverloadResolutionPriority(-1)]
    public static NativeTensor<T> Zeros<T>(params long[] shape) where T : unmanaged => Zeros<T>(shape.AsReadOnlySpan());

    /// <inheritdoc cref="Ones{T}(ReadOnlySpan{long}, TensorDevice)"/>
    [OverloadResolutionPriority(-1)]
    public static NativeTensor<T> Ones<T>(params long[] shape) where T : unmanaged => Ones<T>(shape.AsReadOnlySpan());

    /// <inheritdoc cref="Concatenate{T}(ReadOnlySpan{NativeTensor{T}}, int, NativeTensor{T})"/>
    [OverloadResolutionPriority(-1)]
    public static NativeTensor<T> Concatenate<T>(NativeTensor<T>[] tensors, int axis = 0, NativeTensor<T>? destination = null)
        where T : unmanaged =>
        Concatenate(tensors.AsReadOnlySpan(), axis, destination);

    /// <inheritdoc cref="Stack{T}(ReadOnlySpan{NativeTensor{T}}, int, NativeTensor{T})"/>
    [OverloadResolutionPriority(-1)]
    public static NativeTensor<T> Stack<T>(NativeTensor<T>[] tensors, int axis = 0, NativeTensor<T>? destination = null)
        where T : unmanaged =>
        Stack(tensors.AsReadOnlySpan(), axis, destination);

    /// <inheritdoc cref="Einsum{T}(string, ReadOnlySpan{NativeTensor{T}}, NativeTensor{T})"/>
    [OverloadResolutionPriority(-1)]
    public static NativeTensor<T> Einsum<T>(string equation, NativeTensor<T>[] operands, NativeTensor<T>? destination = null)
        where T : unmanaged =>
        Einsum(equation, operands.AsReadOnlySpan(), destination);
}

public sealed partial class NativeTensor<T>
{
    /// <summary>One element of a host vector.</summary>
    [OverloadResolutionPriority(-1)]
    public T this[int index]
    {
        get => this[stackalloc long[] { index }];
        set => this[stackalloc long[] { index }] = value;
    }

    /// <summary>One element of a host matrix.</summary>
    [OverloadResolutionPriority(-1)]
    public T this[int row, int column]
    {
        get => this[stackalloc long[] { row, column }];
        set => this[stackalloc long[] { row, column }] = value;
    }

    /// <inheritdoc cref="this[ReadOnlySpan{long}]"/>
    [OverloadResolutionPriority(-1)]
    public T this[params int[] indices]
    {
        get => this[Widened(indices.AsReadOnlySpan())];
        set => this[Widened(indices.AsReadOnlySpan())] = value;
    }

    /// <inheritdoc cref="this[ReadOnlySpan{long}]"/>
    [OverloadResolutionPriority(-1)]
    public T this[params long[] indices]
    {
        get => this[indices.AsReadOnlySpan()];
        set => this[indices.AsReadOnlySpan()] = value;
    }

    /// <summary>One element of a host tensor, where an index may count from the end.</summary>
    [OverloadResolutionPriority(-1)]
    public T this[params Index[] indices]
    {
        get => this[indices.AsReadOnlySpan()];
        set => this[indices.AsReadOnlySpan()] = value;
    }

    /// <inheritdoc cref="this[ReadOnlySpan{TensorIndex}]"/>
    [OverloadResolutionPriority(-1)]
    public NativeTensor<T> this[params TensorIndex[] indices]
    {
        get => this[indices.AsReadOnlySpan()];
        set => this[indices.AsReadOnlySpan()] = value;
    }

    /// <inheritdoc cref="Slice(ReadOnlySpan{TensorIndex})"/>
    [OverloadResolutionPriority(-1)]
    public NativeTensor<T> Slice(params TensorIndex[] indices) => Slice(indices.AsReadOnlySpan());

    /// <inheritdoc cref="Reshape(ReadOnlySpan{long})"/>
    [OverloadResolutionPriority(-1)]
    public NativeTensor<T> Reshape(params long[] shape) => Reshape(shape.AsReadOnlySpan());

    /// <inheritdoc cref="View(ReadOnlySpan{long})"/>
    [OverloadResolutionPriority(-1)]
    public NativeTensor<T> View(params long[] shape) => View(shape.AsReadOnlySpan());

    /// <inheritdoc cref="Permute(ReadOnlySpan{int})"/>
    [OverloadResolutionPriority(-1)]
    public NativeTensor<T> Permute(params int[] axes) => Permute(axes.AsReadOnlySpan());

    /// <inheritdoc cref="BroadcastTo(ReadOnlySpan{long})"/>
    [OverloadResolutionPriority(-1)]
    public NativeTensor<T> BroadcastTo(params long[] shape) => BroadcastTo(shape.AsReadOnlySpan());

    private static ReadOnlySpan<long> Widened(ReadOnlySpan<int> indices) =>
        Array.ConvertAll(indices.ToArray(), index => (long)index);
}

public readonly partial struct Axes
{
    /// <inheritdoc cref="Of(ReadOnlySpan{int})"/>
    [OverloadResolutionPriority(-1)]
    public static Axes Of(params int[] axes) => Of(axes.AsReadOnlySpan());
}

public static partial class Fourier
{
    /// <inheritdoc cref="Shift{T}(NativeTensor{T}, ReadOnlySpan{long})"/>
    [OverloadResolutionPriority(-1)]
    public static NativeTensor<T> Shift<T>(NativeTensor<T> x, params long[] axes) where T : unmanaged =>
        Shift(x, axes.AsReadOnlySpan());

    /// <inheritdoc cref="InverseShift{T}(NativeTensor{T}, ReadOnlySpan{long})"/>
    [OverloadResolutionPriority(-1)]
    public static NativeTensor<T> InverseShift<T>(NativeTensor<T> x, params long[] axes) where T : unmanaged =>
        InverseShift(x, axes.AsReadOnlySpan());
}

public sealed partial class TensorOperator
{
    /// <inheritdoc cref="Run(ReadOnlySpan{AnyTensor})"/>
    [OverloadResolutionPriority(-1)]
    public AnyTensor[] Run(params AnyTensor?[] inputs) => Run(inputs.AsReadOnlySpan());

    /// <inheritdoc cref="Infer(ReadOnlySpan{TensorSpec})"/>
    [OverloadResolutionPriority(-1)]
    public TensorSpec[] Infer(params TensorSpec[] inputs) => Infer(inputs.AsReadOnlySpan());
}

public sealed partial class OnnxCarriedState
{
    /// <inheritdoc cref="ResetRows(ReadOnlySpan{long})"/>
    [OverloadResolutionPriority(-1)]
    public void ResetRows(params long[] rows) => ResetRows(rows.AsReadOnlySpan());
}

file static class ArrayExtensions
{
    public static ReadOnlySpan<T> AsReadOnlySpan<T>(this T[] items) => items;
}
