using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Tenspan.Interop;

namespace Tenspan.Memory;

/// <summary>
/// Finds out when a thread has no more spans into a block, which the collector could tell only by a full collection.
/// A span can live nowhere but on the stack of the thread that took it. So once no word of that stack points into the
/// block, the thread is done with it. A word that only looks like such a pointer delays reuse, and does no other harm.
/// </summary>
internal static unsafe class SpanWatch
{
    private const int MostWatched = 32;

    // The list is held weakly, or an idle thread would keep its blocks for good. It lies on the pinned heap, so only a
    // full collection takes it; its blocks are then never reused, and go when the collector finds no span into them.
    [ThreadStatic]
    private static WeakReference<PooledBlock?[]>? watched;

    [ThreadStatic]
    private static (nuint Low, nuint High)? stack;

    /// <summary>The blocks into which this thread may have spans.</summary>
    public static PooledBlock?[]? Watched => watched is not null && watched.TryGetTarget(out var list) ? list : null;

    /// <summary>Keeps a block from reuse until this thread is seen to have no span into it.</summary>
    public static void Add(PooledBlock block)
    {
        PooledBlock?[] list = Watched ?? StartList();
        if (Find(list, block) >= 0) return;
        if (Find(list, null) < 0) Sweep();
        block.AddReader();
        // In a list that is still full, the block that is displaced keeps its reader, and so goes to the collector.
        list[Math.Max(Find(list, null), 0)] = block;
    }

    /// <summary>Lets go of the blocks into which this thread has no span any more.</summary>
    public static void Sweep()
    {
        // A debugger that evaluates an expression keeps the thread's registers off its stack.
        if (Watched is null || Debugger.IsAttached) return;
        // The collector does not stop a thread in native code, so the runtime puts all of a thread's references on its
        // stack before such a call. After this one, no span hides in a register.
        ((delegate* unmanaged<void>)&SweepFromNativeCode)();
    }

    [UnmanagedCallersOnly]
    private static void SweepFromNativeCode()
    {
        nuint marker = 0, here = (nuint)(&marker);
        (nuint low, nuint high) = stack ??=
            OperatingSystem.IsWindows() ? Windows.StackOfThisThread() : Linux.StackOfThisThread();
        if (Watched is not { } list || here < low || here >= high) return;
        DropUnseen(list, new(&marker, (int)((high - here) / (nuint)sizeof(nuint))));
    }

    // In a frame of its own, so that the addresses which it seeks are not among the words that it searches.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void DropUnseen(PooledBlock?[] list, ReadOnlySpan<nuint> words)
    {
        for (int slot = 0; slot < list.Length; slot++)
        {
            if (list[slot] is not { } block || words.ContainsAnyInRange(block.Extent.First, block.Extent.Last)) continue;
            list[slot] = null;
            block.RemoveReader();
        }
    }

    private static PooledBlock?[] StartList()
    {
        PooledBlock?[] list = GC.AllocateArray<PooledBlock?>(MostWatched, pinned: true);
        watched = new(list);
        return list;
    }

    private static int Find(PooledBlock?[] list, PooledBlock? block)
    {
        int slot = 0;
        while (slot < list.Length && list[slot] != block) slot++;
        return slot < list.Length ? slot : -1;
    }
}
