using System.Runtime.CompilerServices;

// The count of live blocks is the whole process's.
[assembly: CollectionBehavior(DisableTestParallelization = true)]

namespace Tenspan.Tests;

/// <summary>
/// Fails any test after which the collector cannot bring the count of native blocks back to its start.
/// </summary>
public abstract class LeakChecked : IDisposable
{
    private readonly long start = BlocksAfterCollecting();

    /// <summary>The blocks that this test has added.</summary>
    protected long Blocks => NativeRuntime.LiveBlocks - start;

    public void Dispose()
    {
        Assert.Equal(start, BlocksAfterCollecting());
        GC.SuppressFinalize(this);
    }

    /// <summary>Twice, since one finalizer may let go of another's object.</summary>
    protected static void Collect()
    {
        for (int round = 0; round < 2; round++)
        {
            ClearDeadFrames();
            GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, blocking: true, compacting: true);
            GC.WaitForPendingFinalizers();
        }
    }

    /// <summary>
    /// Writes over whatever memory of that length has been freed, in the pool and on the managed heap.
    /// </summary>
    protected static void OverwriteFreedMemory(int length)
    {
        using TensorScope scope = new();
        for (int copy = 0; copy < 16; copy++)
        {
            Full([length], -1f);
            Array.Fill(new float[length], -1f);
        }
    }

    /// <summary>Runs in a frame of its own, so that no temporary of the caller's keeps anything alive.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    protected static TResult Apart<TResult>(Func<TResult> work) => work();

    protected static void Refuses<TException>(string words, Action work) where TException : Exception =>
        Assert.Contains(words, Assert.Throws<TException>(work).Message, StringComparison.Ordinal);

    protected static void Near(ReadOnlySpan<double> expected, ReadOnlySpan<double> found, double tolerance = 1e-12)
    {
        Assert.Equal(expected.Length, found.Length);
        for (int index = 0; index < found.Length; index++)
        {
            if (expected[index].Equals(found[index])) continue;
            Assert.Equal(expected[index], found[index], tolerance * Math.Max(1, Math.Abs(expected[index])));
        }
    }

    // Mono would take a word that an earlier call left there for a reference.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void ClearDeadFrames()
    {
        Span<byte> frames = stackalloc byte[32 << 10];
        frames.Clear();
    }

    private static long BlocksAfterCollecting()
    {
        Collect();
        return NativeRuntime.LiveBlocks;
    }
}
