using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Tenspan.Interop;

namespace Tenspan.Memory;

/// <summary>What the memory's management needs of the collector's heap.</summary>
internal static unsafe class ManagedHeap
{
    public static byte* StartOf(Array pinned) => (byte*)Unsafe.AsPointer(ref MemoryMarshal.GetArrayDataReference(pinned));

    /// <summary>A reference to an address in a pinned array, which the collector follows from now on.</summary>
    public static ref byte Reach(Array pinned, byte* address) =>
        ref Reach(ref MemoryMarshal.GetArrayDataReference(pinned), address);

    // From a reference and never from the address, which the collector would not see.
    public static ref byte Reach(ref byte pinned, byte* address) =>
        ref Unsafe.AddByteOffset(ref pinned, (nint)(address - (byte*)Unsafe.AsPointer(ref pinned)));

    /// <summary>An array that only a full collection takes.</summary>
    public static T[] NewOldArray<T>(int length) => GC.AllocateArray<T>(length, pinned: true);

    /// <summary>Collects in the one mode that stops the free parts of the heap from counting against its limit.</summary>
    public static void Shrink() => GC.Collect(GC.MaxGeneration, GCCollectionMode.Aggressive, blocking: true, compacting: true);

    /// <summary>Gives the system the whole pages in a part of a <see cref="FixedArray"/> that nobody has.</summary>
    public static void DiscardPages(byte* start, long bytes)
    {
        nuint page = (nuint)Environment.SystemPageSize;
        nuint first = ((nuint)start + page - 1) / page * page, end = (nuint)(start + bytes) / page * page;
        if (first >= end) return;
        if (OperatingSystem.IsWindows()) Windows.DiscardPages(first, end - first);
        else Linux.DiscardPages(first, end - first);
    }
}
