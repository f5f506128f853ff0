using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Tenspan.Memory;

/// <summary>What the memory's management needs of the heap of any collector: SGen's, Boehm's or .NET's own.</summary>
internal static unsafe class ManagedHeap
{
    public static byte* StartOf(Array pinned) => (byte*)Marshal.UnsafeAddrOfPinnedArrayElement(pinned, 0);

    /// <summary>A reference to an address in a pinned array, which the collector follows from now on.</summary>
    // Inlined, the result could be taken for the mere number that it began as, which a precise collector ignores.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static ref byte Reach(Array pinned, byte* address) => ref *address;

    /// <summary>An ordinary array will do, since <see cref="HeapLimit"/> is never set.</summary>
    public static T[] NewOldArray<T>(int length) => new T[length];

    public static void Shrink() => GC.Collect();

    /// <summary>Leaves the pages to the collector: the array is no longer pinned, and they may now be another's.</summary>
    public static void DiscardPages(byte* start, long bytes) { }
}
