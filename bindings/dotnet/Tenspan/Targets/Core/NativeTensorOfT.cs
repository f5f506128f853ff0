using System.Numerics.Tensors;
using System.Runtime.CompilerServices;
using Tenspan.Memory;

namespace Tenspan;

public sealed partial class NativeTensor<T>
{
    /// <summary>
    /// The same as <see cref="AsSpan"/>, with the shape and with strides that are not negative. A scalar has one axis.
    /// </summary>
    public TensorSpan<T> AsTensorSpan()
    {
        RequireWritable("AsReadOnlyTensorSpan");
        return ExposeTensorSpan();
    }

    /// <summary>The same as <see cref="AsTensorSpan"/>, for reading.</summary>
    public ReadOnlyTensorSpan<T> AsReadOnlyTensorSpan() => ExposeTensorSpan();

    /// <summary>
    /// Spans over any host tensor, even a mapped file or another library's, for the length of a <c>using</c>.
    /// </summary>
    public TensorLease<T> Lease() => new(this);

    private TensorSpan<T> ExposeTensorSpan()
    {
        int reach = SpanShape.Reach(Facts);
        return SpanShape.ToTensorSpan(Facts, ref reach > 0 ? ref Expose() : ref Unsafe.NullRef<T>(), reach);
    }
}
