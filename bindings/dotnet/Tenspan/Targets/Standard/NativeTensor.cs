namespace Tenspan;

public static partial class NativeTensor
{
    /// <summary>
    /// The numbers from <paramref name="start"/> by steps, up to and never at <paramref name="end"/>.
    /// </summary>
    public static NativeTensor<T> Range<T>(T start, T end, T step, TensorDevice device = default)
        where T : unmanaged, IComparable<T>, IConvertible =>
        Stepped(start, end, step, device, static number =>
            ElementTypes.Of<T>().IsExact() ? (AttributeValue)number.ToInt64(null) : number.ToDouble(null));

    /// <summary>The same, by steps of 1.</summary>
    public static NativeTensor<T> Range<T>(T start, T end, TensorDevice device = default)
        where T : unmanaged, IComparable<T>, IConvertible =>
        Range(start, end, (T)Convert.ChangeType(1, typeof(T), null), device);
}
