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
}
