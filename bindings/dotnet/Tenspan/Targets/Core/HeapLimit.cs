namespace Tenspan.Memory;

/// <summary>What the managed heap may grow to, which a setting or a container may make small.</summary>
internal static class HeapLimit
{
    /// <summary>Whether allocations fail at a limit of the collector's own.</summary>
    public static bool IsSet { get; } = GC.GetConfigurationVariables().GetValueOrDefault("GCHeapHardLimit") is > 0L;

    /// <summary>The given bytes, or an eighth of what the heap may grow to if that is less.</summary>
    public static long ShareOf(long bytes) => Math.Min(bytes, GC.GetGCMemoryInfo().TotalAvailableMemoryBytes / 8);
}
