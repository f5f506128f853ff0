using System.Numerics;

namespace Tenspan.Memory;

/// <summary>Freed blocks, by size. A new pinned array costs several times as much as a small op.</summary>
internal static class BlockPool
{
    /// <summary>The size from which a block is worth more care than a look at its own list.</summary>
    public const long LargeBytes = 64L << 10;

    public const long LargestBlock = 120L << 30;

    private const int StepBits = 3;

    // Large sizes within a factor of four stand in for each other, so that varying sizes do not each keep blocks.
    private const int NearClasses = 2 << StepBits;

    private static readonly Lock Gate = new();

    // Where the heap has a limit, nothing else holds the lists, so the full collection that comes before anybody's
    // allocation fails takes them. They lie on the pinned heap, where the lesser collections do not.
    private static readonly WeakReference<PooledBlock?[]?> WeakLists = new(null);

    // One block of each small size, outside the lock. These stay rooted.
    private static readonly PooledBlock?[] AtHand = new PooledBlock?[Classify(1024).SizeClass + 1];

    private static PooledBlock?[]? strongLists;
    private static long keptBytes;
    private static long spareBytes;
    private static long limit = HeapLimit.ShareOf(256L << 20);
    private static int nextToEvict;

    public static long Limit
    {
        get => Volatile.Read(ref limit);
        set
        {
            lock (Gate) ShrinkTo(limit = value);
            foreach (ref PooledBlock? slot in AtHand.AsSpan()) Interlocked.Exchange(ref slot, null)?.Unroot();
        }
    }

    /// <summary>The first block of each size. Once the pool is emptied, there are none until it is next used.</summary>
    public static PooledBlock?[]? Lists => strongLists ?? (WeakLists.TryGetTarget(out var lists) ? lists : null);

    /// <summary>Set whenever a block is sought in the lists.</summary>
    public static bool WasUsed { get; set; }

    /// <summary>Rounds up to one of eight sizes in each doubling, so that near sizes share blocks.</summary>
    public static (int SizeClass, long Capacity) Classify(long bytes)
    {
        ulong last = (ulong)Math.Max(bytes, PooledBlock.Alignment) - 1;
        int shift = BitOperations.Log2(last) - StepBits;
        long steps = (long)(last >> shift) + 1;
        return ((shift << StepBits) + (int)steps, steps << shift);
    }

    /// <summary>A rooted block of at least that size, if there is one.</summary>
    public static PooledBlock? TryTake(int sizeClass, long capacity)
    {
        if (sizeClass < AtHand.Length && Interlocked.Exchange(ref AtHand[sizeClass], null) is { } near) return near;
        PooledBlock? block;
        lock (Gate)
        {
            WasUsed = true;
            PooledBlock?[] lists = Lists ?? StartLists();
            block = Pop(lists, sizeClass) ?? (capacity >= LargeBytes ? PopLarger(lists, sizeClass, capacity) : null);
        }

        block?.Root();
        return block;
    }

    /// <summary>For a block that is still rooted.</summary>
    public static bool TryKeepAtHand(PooledBlock block) =>
        block.SizeClass < AtHand.Length && Limit > 0
        && Interlocked.CompareExchange(ref AtHand[block.SizeClass], block, null) is null;

    /// <summary>For a block that is no longer rooted.</summary>
    public static void Keep(PooledBlock block)
    {
        if (!TryPush(block)) block.Discard();
    }

    /// <summary>Drops a somewhat smaller block, whose work a new one of this size will take over.</summary>
    public static void MakeWayFor(int sizeClass)
    {
        PooledBlock? outgrown = null;
        lock (Gate)
        {
            if (Lists is not { } lists) return;
            for (int step = 1; step <= NearClasses && outgrown is null; step++) outgrown = Pop(lists, sizeClass - step);
        }

        outgrown?.Discard();
    }

    public static void ReturnSpare(PooledBlock block)
    {
        lock (Gate) (spareBytes, block.Spare) = (spareBytes - block.Spare, 0);
    }

    /// <summary>Drops every block, and those that are freed from now until one is next sought.</summary>
    public static void Empty()
    {
        lock (Gate)
        {
            ShrinkTo(0);
            Hold(null);
        }
    }

    private static PooledBlock?[] StartLists()
    {
        int count = Classify(LargestBlock).SizeClass + NearClasses + 1;
        PooledBlock?[] lists = ManagedHeap.NewOldArray<PooledBlock?>(count);
        Hold(lists);
        keptBytes = 0;
        return lists;
    }

    // The weak reference is left alone unless it is needed: Mono finalizes it while other finalizers may still get here.
    private static void Hold(PooledBlock?[]? lists)
    {
        if (HeapLimit.IsSet) WeakLists.SetTarget(lists);
        else strongLists = lists;
    }

    private static bool TryPush(PooledBlock block)
    {
        lock (Gate)
        {
            if (block.Cost > limit || Lists is not { } lists) return false;
            ShrinkTo(limit - block.Cost);
            (block.Next, lists[block.SizeClass]) = (lists[block.SizeClass], block);
            keptBytes += block.Cost;
            return true;
        }
    }

    private static PooledBlock? Pop(PooledBlock?[] lists, int sizeClass)
    {
        if (lists[sizeClass] is not { } block) return null;
        (lists[sizeClass], block.Next) = (block.Next, null);
        keptBytes -= block.Cost;
        return block;
    }

    // The spare bytes are bounded, since the tensor that gets the block may live long.
    private static PooledBlock? PopLarger(PooledBlock?[] lists, int sizeClass, long capacity)
    {
        for (int step = 1; step <= NearClasses; step++)
        {
            if (lists[sizeClass + step] is not { } block) continue;
            long spare = block.Capacity - capacity;
            if (spareBytes + spare > limit / 4) return null;
            spareBytes += block.Spare = spare;
            return Pop(lists, sizeClass + step);
        }

        return null;
    }

    // Each size takes its turn, so that one which is no longer asked for cannot hold the pool.
    private static void ShrinkTo(long bytes)
    {
        if (keptBytes <= bytes || Lists is not { } lists) return;
        for (; keptBytes > bytes; nextToEvict = (nextToEvict + 1) % lists.Length) Pop(lists, nextToEvict)?.Discard();
    }
}
