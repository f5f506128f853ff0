using System.Runtime.CompilerServices;
using Tenspan.Interop;
using Tenspan.Memory;

namespace Tenspan;

/// <summary>
/// A dense tensor. The static class <see cref="NativeTensor"/> makes one, and has the ops. Views share its elements,
/// which live for as long as any tensor, span, memory or pin has them.
/// </summary>
/// <typeparam name="T">One of the types that <see cref="ElementType"/> lists.</typeparam>
public sealed unsafe partial class NativeTensor<T> : AnyTensor where T : unmanaged
{
    internal NativeTensor(TensorHandle handle) : base(handle) { }

    internal NativeTensor(nint raw) : this(new TensorHandle(raw)) { }

    /// <summary>The distance, in elements, between neighbours along each axis.</summary>
    public ReadOnlySpan<long> Strides => Facts.Strides;

    /// <summary>Whether the elements lie in row-major order with no gaps.</summary>
    public bool IsContiguous => Facts.IsContiguous;

    /// <summary>One element of a host tensor, by an index for each axis.</summary>
    [OverloadResolutionPriority(2)]
    public T this[params ReadOnlySpan<long> indices]
    {
        get
        {
            using Borrowed borrowed = new(Handle);
            return Read(ElementAt(indices));
        }
        set
        {
            using Borrowed borrowed = new(Handle);
            Facts.RequireWritable("copy it with Clone");
            *ElementAt(indices) = value;
        }
    }

    /// <summary>The same, where an index may count from the end.</summary>
    [OverloadResolutionPriority(1)]
    public T this[params ReadOnlySpan<Index> indices]
    {
        get => this[FromStart(indices)];
        set => this[FromStart(indices)] = value;
    }

    /// <summary>
    /// Getting gives the view that <see cref="Slice(ReadOnlySpan{TensorIndex})"/> does. Setting writes elements, broadcast, into it.
    /// </summary>
    public NativeTensor<T> this[params ReadOnlySpan<TensorIndex> indices]
    {
        get => Slice(indices);
        set
        {
            ArgumentNullException.ThrowIfNull(value);
            using NativeTensor<T> part = Slice(indices);
            value.CopyTo(part);
        }
    }

    /// <summary>The only element, from any device.</summary>
    /// <exception cref="InvalidOperationException">There are more, or none.</exception>
    public T ToScalar()
    {
        // The library checks the size, so the shape need not be fetched.
        T value;
        Status status = Native.tenspan_read(Handle, &value, sizeof(T));
        if (status != Status.Ok && Length != 1)
        {
            throw new InvalidOperationException($"The shape {TensorFacts.Show(Shape)} is not of one element.");
        }

        status.Check();
        return value;
    }

    /// <summary>A copy of the elements in row-major order, from any device.</summary>
    public T[] ToArray()
    {
        if (Length > Array.MaxLength)
        {
            throw new InvalidOperationException(
                $"An array cannot hold {Length} elements: take them in parts with Slice.");
        }

        T[] values = BlockAllocator.NewArray<T>((int)Length);
        CopyTo(values);
        return values;
    }

    /// <summary>Copies the elements in row-major order, from any device, to the start of a span.</summary>
    public void CopyTo(Span<T> destination)
    {
        if (destination.Length < Length)
        {
            throw new ArgumentException(
                $"There is room for {destination.Length} of {Length} elements.", nameof(destination));
        }

        fixed (T* first = destination) Native.tenspan_read(Handle, first, Length * sizeof(T)).Check();
    }

    /// <summary>Writes the elements, broadcast, over those of a tensor on any device.</summary>
    /// <exception cref="ArgumentException">This is a variable, whose gradient would be lost.</exception>
    public void CopyTo(NativeTensor<T> destination)
    {
        ArgumentNullException.ThrowIfNull(destination);
        destination.CheckWritten(Native.tenspan_copy(Handle, destination.Handle));
    }

    /// <summary>Writes one value over every element.</summary>
    public void Fill(T value)
    {
        Facts.RequireWritable("copy it with Clone");
        using NativeTensor<T> scalar = NativeTensor.Scalar(value, Device);
        scalar.CopyTo(this);
    }

    /// <summary>A contiguous copy that can be written.</summary>
    public NativeTensor<T> Clone() => Dispatch.Dense<T>("Clone", [this]);

    /// <summary>A contiguous copy on a device, which may be the one that it is on.</summary>
    public NativeTensor<T> To(TensorDevice device) => Dispatch.Dense<T>("To", device.Place([]), [this]);

    /// <summary>
    /// A copy with elements of another type. Integers wrap; floats truncate and saturate, and NaN gives 0.
    /// </summary>
    public NativeTensor<TOther> ConvertTo<TOther>(NativeTensor<TOther>? destination = null) where TOther : unmanaged =>
        Dispatch.Cast(this, destination);

    /// <summary>A copy of the elements that are not zero, in a sparse layout.</summary>
    public SparseTensor<T> ToSparse(TensorLayout layout = TensorLayout.Csr) =>
        Dispatch.Sparse<T>(SparseTensor.ConversionTo(layout), [this]);

    /// <summary>
    /// The type, shape and device, and the elements of a host tensor, with the middle of long axes left out.
    /// </summary>
    public override string ToString() =>
        IsDisposed || Device.IsCuda
            ? base.ToString()
            : $"{base.ToString()}{Environment.NewLine}{TensorPrinter.Print(this)}";

    // In another library's memory a true bool may be any byte but 0, which .NET would not take as equal to true.
    private static T Read(T* element) =>
        typeof(T) == typeof(bool) ? Unsafe.BitCast<bool, T>(*(byte*)element != 0) : *element;

    private T* ElementAt(ReadOnlySpan<long> indices)
    {
        TensorFacts facts = Facts;
        facts.RequireHost();
        RequireOneForEachAxis(indices.Length);
        long offset = 0;
        for (int axis = 0; axis < indices.Length; axis++)
        {
            long index = indices[axis];
            if ((ulong)index >= (ulong)facts.Shape[axis])
            {
                throw TensorIndex.Outside($"index {index}", axis, facts.Shape[axis]);
            }

            offset += index * facts.Strides[axis];
        }

        return (T*)facts.Data + offset;
    }

    private long[] FromStart(ReadOnlySpan<Index> indices)
    {
        RequireOneForEachAxis(indices.Length);
        long[] positions = new long[indices.Length];
        for (int axis = 0; axis < positions.Length; axis++)
        {
            positions[axis] = ((TensorIndex)indices[axis]).Resolve(axis, Shape[axis]).Start;
        }

        return positions;
    }

    private void RequireOneForEachAxis(int count)
    {
        if (count == Rank) return;
        throw new ArgumentException(
            $"The shape {TensorFacts.Show(Shape)} takes {Rank} indices, not {count}; a row is [0, ..].");
    }
}
