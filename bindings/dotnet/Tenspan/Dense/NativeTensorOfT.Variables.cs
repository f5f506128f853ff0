using Tenspan.Interop;

namespace Tenspan;

public sealed partial class NativeTensor<T>
{
    /// <summary>Whether ops on it are recorded, so that gradients can be carried back through them.</summary>
    public bool IsVariable => Native.tenspan_is_variable(Handle) != 0;

    /// <summary>
    /// A new variable that shares these floating-point or complex elements. The results and views that come from a
    /// variable are read-only variables. An op with a destination, such as <c>+=</c>, refuses a variable as input.
    /// </summary>
    public NativeTensor<T> AsVariable() => Given(Native.tenspan_variable(Handle, out nint variable), variable);

    /// <summary>The same elements as a plain tensor, at which gradients stop.</summary>
    public NativeTensor<T> Detach() => Given(Native.tenspan_detach(Handle, out nint plain), plain);

    /// <summary>The gradients of this variable with respect to all that it came from.</summary>
    /// <param name="seed">A weight for each element. It may be left out if there is only one.</param>
    /// <param name="keepGraph">Whether to keep what the ops saved, so that another pass can go through them.</param>
    public Gradients Backward(NativeTensor<T>? seed = null, bool keepGraph = false)
    {
        using BorrowedTensors weights = new((AnyTensor?[])[seed]);
        Native.tenspan_differentiate(Handle, weights.Raw[0], keepGraph ? 1 : 0, out nint gradients).Check();
        return new(gradients);
    }
}
