namespace Tenspan.Memory;

/// <summary>What an error advises for a tensor that can give no span.</summary>
internal static class Remedies
{
    public const string ForGaps = "take a TensorSpan, or copy it with Clone";
    public const string ForForeignMemory = "use Lease, or copy them with Clone";
}
