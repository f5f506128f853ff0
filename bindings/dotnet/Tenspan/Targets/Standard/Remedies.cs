namespace Tenspan.Memory;

/// <summary>What an error advises for a tensor that can give no span.</summary>
internal static class Remedies
{
    public const string ForGaps = "copy it with Clone";
    public const string ForForeignMemory = "copy them with CopyTo or Clone";
}
