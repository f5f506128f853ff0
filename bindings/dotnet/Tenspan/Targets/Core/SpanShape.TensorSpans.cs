using System.Numerics.Tensors;
using System.Runtime.InteropServices;
using Tenspan.Interop;

namespace Tenspan.Memory;

internal static partial class SpanShape
{
    /// <summary>The number of elements from the first to the last, gaps included.</summary>
    public static int Reach(TensorFacts facts)
    {
        facts.RequireHost();
        if (facts.Length == 0) return 0;
        long last = 0;
        for (int axis = 0; axis < facts.Shape.Length; axis++)
        {
            if (facts.Shape[axis] > 1 && facts.Strides[axis] < 0) throw Unrepresentable(facts, null);
            last += (facts.Shape[axis] - 1) * facts.Strides[axis];
        }

        return CheckedLength(last + 1);
    }

    public static TensorSpan<T> ToTensorSpan<T>(TensorFacts facts, ref T first, int reach)
    {
        // TensorSpan has no rank 0, and wants no stride where an axis has no second element.
        int rank = Math.Max(facts.Shape.Length, 1);
        Span<nint> lengths = stackalloc nint[rank];
        Span<nint> strides = stackalloc nint[rank];
        for (int axis = 0; axis < rank; axis++)
        {
            lengths[axis] = facts.Shape.IsEmpty ? 1 : (nint)facts.Shape[axis];
            strides[axis] = lengths[axis] > 1 && reach > 0 ? (nint)facts.Strides[axis] : 0;
        }

        try
        {
            // Even an empty one wants some memory.
            return new(reach > 0 ? MemoryMarshal.CreateSpan(ref first, reach) : new T[1], lengths, strides);
        }
        catch (ArgumentException cause)
        {
            throw Unrepresentable(facts, cause);
        }
    }

    private static InvalidOperationException Unrepresentable(TensorFacts facts, Exception? cause) => new(
        $"TensorSpan cannot have the shape {TensorFacts.Show(facts.Shape)} with the strides "
        + $"{TensorFacts.Show(facts.Strides)}: copy the tensor with Clone.",
        cause);
}
