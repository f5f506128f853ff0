using Tenspan.Interop;

namespace Tenspan.Memory;

/// <summary>The rules by which a tensor can be seen as a span.</summary>
internal static partial class SpanShape
{
    public static int FlatLength(TensorFacts facts)
    {
        facts.RequireHost();
        return facts.IsContiguous
            ? CheckedLength(facts.Length)
            : throw new InvalidOperationException(
                $"A tensor of shape {TensorFacts.Show(facts.Shape)} and strides {TensorFacts.Show(facts.Strides)} is "
                + $"not contiguous: {Remedies.ForGaps}.");
    }

    private static int CheckedLength(long length) =>
        length <= int.MaxValue
            ? (int)length
            : throw new InvalidOperationException(
                $"A span cannot reach over {length} elements: take them in parts with Slice, or use Pin.");
}
