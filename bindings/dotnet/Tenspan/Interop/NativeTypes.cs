using System.Diagnostics.CodeAnalysis;
using System.Runtime.InteropServices;

// The structures of tenspan.h, field for field.
namespace Tenspan.Interop;

internal unsafe struct AxisList
{
    public const int Capacity = 12;

    private fixed long items[Capacity];

    /// <summary>Not for a list in a read-only place, where the span would be over a passing copy.</summary>
    [UnscopedRef]
    public Span<long> Items => MemoryMarshal.CreateSpan(ref items[0], Capacity);
}

internal unsafe struct Description
{
    public ElementType ElementType;
    public TensorLayout Layout;
    public ElementType IndexType;
    public int Space;
    public int Device;
    public int ReadOnly;
    public long Rank;
    public AxisList Shape;
    public AxisList Strides;
    public long Count;
    public byte* Data;
    public void* Major;
    public void* Minor;

    /// <summary>For a dense tensor, and only as a guide: its shape may not have been checked.</summary>
    public long DistinctBytes
    {
        get
        {
            double bytes = ElementType.Size();
            for (int axis = 0; axis < Rank; axis++) bytes *= Strides.Items[axis] != 0 ? Shape.Items[axis] : 1;
            return (long)Math.Clamp(bytes, 0, 1L << 40);
        }
    }

    public static Description Of(ElementType type, ReadOnlySpan<long> shape)
    {
        if (shape.Length > AxisList.Capacity)
        {
            throw new ArgumentException(
                $"A tensor has at most {AxisList.Capacity} axes, not {shape.Length}.", nameof(shape));
        }

        Description description = new() { ElementType = type, Rank = shape.Length };
        shape.CopyTo(description.Shape.Items);
        return description;
    }
}

internal enum AttributeType { Integer, Real, Text, Integers, Reals }

internal unsafe struct NativeAttribute
{
    public byte* Name;
    public AttributeType Type;
    public long Count;
    public long* Integers;
    public double* Reals;
    public byte* Text;
}

internal readonly record struct Subscript(long Start, long Stop, long Step);

internal enum SparsePart { Values, Major, Minor }

internal enum FileAccessKind { Load, Map }

internal enum CsvHeader { Detect, With, Without }

internal readonly record struct NativeCsvColumn(nint Name, long Index);

internal unsafe struct NativeCsvOptions
{
    public NativeCsvColumn* Columns;
    public long ColumnCount;
    public nint* Missing;
    public long MissingCount;
    public long SkipLines;
    public long MaxRows;
    public CsvHeader Header;
    public int NumbersOnly;
    public byte Separator;
    public byte DecimalMark;
}

internal unsafe struct TensorList
{
    public nint* Items;
    public long Count;
}

internal struct Allocator
{
    public nint Allocate;
    public nint Release;
    public nint User;
}
