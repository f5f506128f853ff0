namespace Tenspan.Interop;

/// <summary>A tensor's description, which never changes, and what follows from it.</summary>
internal sealed unsafe class TensorFacts
{
    private Description description;

    public TensorFacts(TensorHandle handle) => Native.tenspan_describe(handle, out description).Check();

    public ElementType ElementType => description.ElementType;

    public ElementType IndexType => description.IndexType;

    public TensorLayout Layout => description.Layout;

    public TensorDevice Device => description.Space == 0 ? TensorDevice.Cpu : TensorDevice.Cuda(description.Device);

    public bool IsReadOnly => description.ReadOnly != 0;

    public ReadOnlySpan<long> Shape => description.Shape.Items[..(int)description.Rank];

    public ReadOnlySpan<long> Strides => description.Strides.Items[..(int)description.Rank];

    /// <summary>It may be followed only while the handle is borrowed or the tensor pinned.</summary>
    public byte* Data => description.Data;

    public long Length => Product(Shape);

    public long StoredLength => Layout switch
    {
        TensorLayout.Dense => Length,
        TensorLayout.RowSparse => description.Count * Product(Shape[1..]),
        _ => description.Count,
    };

    /// <summary>Those of the distinct values. A broadcast stands for far more than it holds.</summary>
    public long Bytes => Layout == TensorLayout.Dense ? description.DistinctBytes : StoredLength * ElementType.Size();

    public bool IsContiguous
    {
        get
        {
            long expected = 1;
            for (int axis = Shape.Length - 1; axis >= 0; expected *= Shape[axis--])
            {
                if (Shape[axis] != 1 && Strides[axis] != expected) return Length == 0;
            }

            return true;
        }
    }

    public static long Product(ReadOnlySpan<long> extents)
    {
        if (extents.Contains(0)) return 0;
        long product = 1;
        foreach (long extent in extents) product = checked(product * extent);
        return product;
    }

    public static string Show(ReadOnlySpan<long> extents) => $"[{string.Join(", ", extents.ToArray())}]";

    public void RequireHost()
    {
        if (description.Space == 0) return;
        throw new InvalidOperationException(
            $"The elements are on {Device}: copy them with To(TensorDevice.Cpu) first.");
    }

    public void RequireWritable(string remedy)
    {
        if (IsReadOnly) throw new InvalidOperationException($"The tensor is read-only: {remedy}.");
    }
}
