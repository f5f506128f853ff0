namespace Tenspan.Memory;

/// <summary>.NET Standard cannot tell what the managed heap may grow to.</summary>
internal static class HeapLimit
{
    public static bool IsSet => false;

    public static long ShareOf(long bytes) => bytes;
}
