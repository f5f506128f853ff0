using Tenspan.Interop;

namespace Tenspan;

/// <summary>What <see cref="NativeTensor{T}.Backward"/> found, by the variable that it is for.</summary>
public sealed class Gradients : IDisposable
{
    private readonly GradientsHandle handle;

    internal Gradients(nint raw) => handle = new(raw);

    /// <summary>
    /// The gradient for what <see cref="NativeTensor{T}.AsVariable"/> gave, in its shape. It is zeros if the output
    /// does not depend on the variable.
    /// </summary>
    public NativeTensor<T> Of<T>(NativeTensor<T> variable) where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(variable);
        return NativeTensor<T>.Given(Native.tenspan_dense_gradient(handle, variable.Handle, out nint dense), dense);
    }

    /// <summary>
    /// The gradient as it is stored: row-sparse if only lookups of rows read the variable, or else dense. It is null if
    /// the output does not depend on the variable.
    /// </summary>
    public AnyTensor? Find(AnyTensor variable)
    {
        ArgumentNullException.ThrowIfNull(variable);
        Native.tenspan_gradient(handle, variable.Handle, out nint found).Check();
        return found == 0 ? null : AnyTensor.From(found);
    }

    /// <summary>Lets go of the gradients now. It is optional, and may be repeated.</summary>
    public void Dispose() => handle.Dispose();
}
