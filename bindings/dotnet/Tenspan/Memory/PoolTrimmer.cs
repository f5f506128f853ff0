using System.Diagnostics;

namespace Tenspan.Memory;

/// <summary>
/// Empties the pool after a full collection that the library did not cause. Nothing refers to the one instance, so
/// each such collection runs its finalizer.
/// </summary>
internal sealed class PoolTrimmer
{
    // A program that collects all the time must not lose a busy pool each time.
    private static readonly TimeSpan LeastIntervalWhileBusy = TimeSpan.FromSeconds(2);

    private static int pauses;
    private static int collectionsSeen = FullCollections;
    private static long lastEmptied;

    static PoolTrimmer() => _ = new PoolTrimmer();

    ~PoolTrimmer()
    {
        // Mono finalizes everything as a domain ends, and must then be able to finish.
        if (Environment.HasShutdownStarted || AppDomain.CurrentDomain.IsFinalizingForUnload()) return;
        GC.ReRegisterForFinalize(this);
        int count = FullCollections;
        if (Volatile.Read(ref pauses) > 0 || Interlocked.Exchange(ref collectionsSeen, count) == count) return;
        bool isBusy = BlockPool.WasUsed;
        BlockPool.WasUsed = false;
        if (isBusy && Stopwatch.GetElapsedTime(lastEmptied) < LeastIntervalWhileBusy) return;
        BlockPool.Empty();
        lastEmptied = Stopwatch.GetTimestamp();
    }

    private static int FullCollections => GC.CollectionCount(GC.MaxGeneration);

    /// <summary>Marks the collections until it is disposed as the library's own, which leave it its blocks.</summary>
    public readonly ref struct Pause
    {
        private readonly int before = FullCollections;
        private readonly (object? Pooled, object? Watched) blocks = (BlockPool.Lists, SpanWatch.Watched);

        public Pause() => Interlocked.Increment(ref pauses);

        public void Dispose()
        {
            if (FullCollections != before) Volatile.Write(ref collectionsSeen, FullCollections);
            Interlocked.Decrement(ref pauses);
            GC.KeepAlive(blocks.Pooled);
            GC.KeepAlive(blocks.Watched);
        }
    }
}
