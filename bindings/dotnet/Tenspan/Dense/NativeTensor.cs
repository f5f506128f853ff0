using Tenspan.Interop;

namespace Tenspan;

/// <summary>
/// Makes dense tensors, and computes with them. Operands broadcast as in NumPy, and must be of one type and on one
/// device. An op gives a new tensor, or writes into its <c>destination</c> and returns that; this must have the
/// result's shape, and may overlap the operands.
/// </summary>
public static partial class NativeTensor
{
    /// <summary>A copy of row-major values.</summary>
    /// <exception cref="ArgumentException">The shape does not hold exactly so many.</exception>
    public static unsafe NativeTensor<T> Create<T>(ReadOnlySpan<T> values, ReadOnlySpan<long> shape) where T : unmanaged
    {
        // Copied, so that another thread cannot change it between the check and the use.
        long[] extents = RequireHolds([.. shape], values.Length);
        fixed (T* first = values) return Copied(first, extents);
    }

    /// <summary>A copy of values, on one axis.</summary>
    public static NativeTensor<T> Create<T>(ReadOnlySpan<T> values) where T : unmanaged =>
        Create(values, [values.Length]);

    /// <summary>A copy of a matrix.</summary>
    public static unsafe NativeTensor<T> Create<T>(T[,] values) where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(values);
        fixed (T* first = values) return Copied(first, [values.GetLength(0), values.GetLength(1)]);
    }

    /// <summary>One value, with no axes. It broadcasts to any shape.</summary>
    public static unsafe NativeTensor<T> Scalar<T>(T value, TensorDevice device = default) where T : unmanaged
    {
        NativeTensor<T> scalar = Copied(&value, []);
        if (!device.IsCuda) return scalar;
        using (scalar) return scalar.To(device);
    }

    /// <summary>A tensor whose elements may be anything, such as what an earlier one held.</summary>
    public static NativeTensor<T> Uninitialized<T>(ReadOnlySpan<long> shape, TensorDevice device = default)
        where T : unmanaged
    {
        device.RequireExists();
        Status status = Native.tenspan_empty(
            ElementTypes.Of<T>(), shape, shape.Length, device.IsCuda ? 1 : 0, device.Index, out nint result);
        return NativeTensor<T>.Given(status, result);
    }

    /// <summary>A tensor of zeros.</summary>
    public static NativeTensor<T> Zeros<T>(ReadOnlySpan<long> shape, TensorDevice device = default)
        where T : unmanaged =>
        Full(shape, default(T), device);

    /// <summary>A tensor of ones.</summary>
    public static NativeTensor<T> Ones<T>(ReadOnlySpan<long> shape, TensorDevice device = default)
        where T : unmanaged =>
        Make<T>("ConstantOfShape", new() { ["shape"] = shape, ["value"] = 1 }, device);

    /// <summary>A tensor with one value everywhere.</summary>
    public static NativeTensor<T> Full<T>(ReadOnlySpan<long> shape, T value, TensorDevice device = default)
        where T : unmanaged
    {
        NativeTensor<T> tensor = Uninitialized<T>(shape, device);
        tensor.Fill(value);
        return tensor;
    }

    /// <summary>Evenly spaced floats, with both ends among them.</summary>
    public static NativeTensor<T> LinearSpace<T>(double first, double last, long count, TensorDevice device = default)
        where T : unmanaged =>
        Make<T>("LinSpace", new() { ["start"] = first, ["stop"] = last, ["count"] = count }, device);

    /// <summary>The identity matrix.</summary>
    public static NativeTensor<T> Identity<T>(long size, TensorDevice device = default) where T : unmanaged =>
        Make<T>("Eye", new() { ["rows"] = size }, device);

    /// <summary>Adds the attributes that choose the type and device of an operator with no inputs.</summary>
    internal static OperatorAttributes Making<T>(OperatorAttributes attributes, TensorDevice device) where T : unmanaged
    {
        attributes["dtype"] = ElementTypes.Of<T>();
        return device.Place(attributes);
    }

    /// <summary>
    /// The numbers from <paramref name="start"/> by steps, up to and never at <paramref name="end"/>.
    /// </summary>
    public static NativeTensor<T> Range<T>(T start, T end, T step, TensorDevice device = default)
        where T : unmanaged, IComparable<T>
    {
        OperatorAttributes attributes = new() { ["start"] = AsAttribute(start), ["limit"] = AsAttribute(end), ["delta"] = AsAttribute(step) };
        NativeTensor<T> all = Make<T>("Range", attributes, device);
        if (all.Length == 0 || ElementTypes.Of<T>().IsExact()) return all;
        // Rounding can bring the last one to the end.
        using NativeTensor<T> last = all.Slice(^1);
        int order = last.ToScalar().CompareTo(end);
        if (step.CompareTo(default) > 0 ? order < 0 : order > 0) return all;
        using (all) return all.Slice(..^1);
    }

    /// <summary>The same, by steps of 1.</summary>
    public static NativeTensor<T> Range<T>(T start, T end, TensorDevice device = default)
        where T : unmanaged, IComparable<T>
    {
        using NativeTensor<T> one = Ones<T>([]);
        return Range(start, end, one.ToScalar(), device);
    }

    private static AttributeValue AsAttribute<T>(T number) where T : unmanaged
    {
        if (number is IConvertible plain)
            return ElementTypes.Of<T>().IsExact() ? (AttributeValue)plain.ToInt64(null) : plain.ToDouble(null);
        using NativeTensor<T> narrow = Scalar(number);
        using NativeTensor<double> wide = narrow.ConvertTo<double>();
        return wide.ToScalar();
    }

    private static NativeTensor<T> Make<T>(string name, OperatorAttributes attributes, TensorDevice device)
        where T : unmanaged =>
        Dispatch.Dense<T>(name, Making<T>(attributes, device), []);

    private static unsafe NativeTensor<T> Copied<T>(T* values, ReadOnlySpan<long> shape) where T : unmanaged =>
        NativeTensor<T>.Given(
            Native.tenspan_create(ElementTypes.Of<T>(), shape, shape.Length, values, out nint result), result);

    private static long[] RequireHolds(long[] shape, int count)
    {
        // A double is exact as far as any count goes, and cannot wrap round to one.
        double product = shape.Aggregate(1.0, (soFar, extent) => extent < 0 ? double.NaN : soFar * extent);
        return product == count
            ? shape
            : throw new ArgumentException(
                $"The shape {TensorFacts.Show(shape)} does not hold {count} elements.", nameof(shape));
    }
}
