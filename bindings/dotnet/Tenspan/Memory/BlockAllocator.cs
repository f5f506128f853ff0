namespace Tenspan.Memory;

/// <summary>The native library's allocator: a block from the pool if there is one, and else a new one.</summary>
internal static unsafe class BlockAllocator
{
    public static void* Allocate(nuint bytes, nint* owner)
    {
        if (bytes > (ulong)BlockPool.LargestBlock) return null;
        PooledBlock? block = TryObtain((long)bytes, isLastTry: false) ?? TryObtain((long)bytes, isLastTry: true);
        if (block is null) return null;
        *owner = block.Token;
        return block.Address;
    }

    /// <summary>An ordinary array, uninitialized, to which the pool gives way as well.</summary>
    public static T[] NewArray<T>(int length) where T : unmanaged
    {
        try
        {
            return GC.AllocateUninitializedArray<T>(length);
        }
        catch (OutOfMemoryException)
        {
            GiveWay();
            return GC.AllocateUninitializedArray<T>(length);
        }
    }

    /// <summary>Frees all that can be freed: the tensors that nobody disposed, and then the pool.</summary>
    private static void GiveWay()
    {
        CollectionPacer.Collect(GC.MaxGeneration);
        SpanWatch.Sweep();
        BlockPool.Empty();
        ManagedHeap.Shrink();
    }

    private static PooledBlock? TryObtain(long bytes, bool isLastTry)
    {
        (int sizeClass, long capacity) = BlockPool.Classify(bytes);
        try
        {
            if (isLastTry) GiveWay();
            CollectionPacer.CollectIfDue();
            return BlockPool.TryTake(sizeClass, capacity) ?? TryReclaim(sizeClass, capacity)
                ?? Make(sizeClass, capacity);
        }
        catch (OutOfMemoryException)
        {
            return null;
        }
    }

    private static PooledBlock? TryReclaim(int sizeClass, long capacity)
    {
        if (capacity < BlockPool.LargeBytes) return null;
        SpanWatch.Sweep();
        return BlockPool.TryTake(sizeClass, capacity);
    }

    // A new block may set off a full collection. If that took blocks which are about to be reused, more new blocks
    // would follow, and more collections.
    private static PooledBlock Make(int sizeClass, long capacity)
    {
        if (capacity >= BlockPool.LargeBytes) BlockPool.MakeWayFor(sizeClass);
        using PoolTrimmer.Pause pause = new();
        return new(sizeClass, capacity);
    }
}
