using System.Runtime.InteropServices;

namespace Tenspan.Memory;

/// <summary>
/// The memory of the library's own results: an array that does not move while it is rooted. It goes back to the pool
/// once the native library and all readers are done with it. While only readers have it, the collector may take it
/// instead.
/// </summary>
internal sealed unsafe class PooledBlock : ManagedOwner
{
    public const int Alignment = 64;
    private const long RecordBytes = 192;

    private FixedArray elements;

    // Those who may have a span or the array. The native library's release takes one more off, so the last leaves -1.
    private long readers;

    public PooledBlock(int sizeClass, long capacity)
    {
        (SizeClass, Capacity) = (sizeClass, capacity);
        long padded = capacity + Alignment;
        // Of float, because TorchSharp shares an array only as the type that it has.
        elements = padded / sizeof(float) <= Array.MaxLength
            ? FixedArray.Of<float>((int)(padded / sizeof(float)))
            : FixedArray.Of<Line>((int)(padded / Alignment));
        Root();
    }

    public int SizeClass { get; }

    public long Capacity { get; }

    /// <summary>In bytes, with its own records.</summary>
    public long Cost => Capacity + RecordBytes;

    public byte* Address { get; private set; }

    /// <summary>The bytes by which it is too large for its present use.</summary>
    public long Spare { get; set; }

    /// <summary>The next in the pool's list.</summary>
    public PooledBlock? Next { get; set; }

    /// <summary>From the array's header to its end: all that would keep it from the collector.</summary>
    public (nuint First, nuint Last) Extent => (Start - (nuint)(2 * sizeof(nuint)), Start + (nuint)(Capacity + Alignment));

    private nuint Start => (nuint)ManagedHeap.StartOf(elements.Array);

    public override Array ShareArray()
    {
        // Nobody can tell when this reader is done.
        AddReader();
        return elements.Array;
    }

    public override ref byte Expose(byte* address)
    {
        SpanWatch.Add(this);
        return ref ManagedHeap.Reach(elements.Array, address);
    }

    public void AddReader() => Interlocked.Increment(ref readers);

    public void RemoveReader()
    {
        if (Interlocked.Decrement(ref readers) >= 0) return;
        readers = 0;
        BlockPool.Keep(this);
    }

    public void Root()
    {
        elements.Hold();
        Address = (byte*)((Start + Alignment - 1) / Alignment * Alignment);
        _ = Token;
        Weigh(Cost);
    }

    public override void Unroot()
    {
        base.Unroot();
        elements.LetGo();
    }

    /// <summary>For a block that nobody has. The collector may be long in coming, so the pages go back now.</summary>
    public void Discard()
    {
        if (Capacity >= BlockPool.LargeBytes) ManagedHeap.DiscardPages(Address, Capacity);
    }

    protected override void Release()
    {
        if (Spare > 0) BlockPool.ReturnSpare(this);
        if (Volatile.Read(ref readers) == 0 && BlockPool.TryKeepAtHand(this)) return;
        Unroot();
        RemoveReader();
    }

    /// <summary>The element of an array that is too long to be of floats.</summary>
    [StructLayout(LayoutKind.Sequential, Size = Alignment)]
    private struct Line;
}
