using System.Numerics;
using System.Numerics.Tensors;
using Tenspan.Interop;
using Tenspan.Memory;

namespace Tenspan;

public static partial class NativeTensor
{
    /// <summary>A tensor over one of System.Numerics.Tensors, or a slice of one, with no copy.</summary>
    public static unsafe NativeTensor<T> Wrap<T>(Tensor<T> tensor) where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(tensor);
        static long[] Widened(ReadOnlySpan<nint> numbers) =>
            Array.ConvertAll(numbers.ToArray(), number => (long)number);

        if (tensor.IsEmpty) return Uninitialized<T>(tensor.Rank > 0 ? Widened(tensor.Lengths) : [0]);
        Description description = TensorMarshal.Describe<T>(Widened(tensor.Lengths), Widened(tensor.Strides), false);
        WrappedTensor<T> owner = new(tensor);
        return TensorMarshal.Wrap<T>(description, owner.Address, owner);
    }

    /// <summary>
    /// The numbers from <paramref name="start"/> by steps, up to and never at <paramref name="end"/>.
    /// </summary>
    public static NativeTensor<T> Range<T>(T start, T end, T step, TensorDevice device = default)
        where T : unmanaged, INumber<T> =>
        Stepped(start, end, step, device, static number =>
            ElementTypes.Of<T>().IsExact() ? (AttributeValue)long.CreateChecked(number) : double.CreateChecked(number));

    /// <summary>The same, by steps of 1.</summary>
    public static NativeTensor<T> Range<T>(T start, T end, TensorDevice device = default)
        where T : unmanaged, INumber<T> =>
        Range(start, end, T.One, device);
}
