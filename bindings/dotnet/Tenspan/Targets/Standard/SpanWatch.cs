namespace Tenspan.Memory;

/// <summary>
/// Leaves each block that gave out a span to the collector. A look at the stack would prove nothing here: Mono and
/// IL2CPP may keep a span in a register across a native call, and Mono's interpreter has a stack of its own.
/// </summary>
internal static class SpanWatch
{
    public static PooledBlock?[]? Watched => null;

    /// <summary>Gives the block a reader that never leaves, so that it is not reused.</summary>
    public static void Add(PooledBlock block) => block.AddReader();

    public static void Sweep() { }
}
