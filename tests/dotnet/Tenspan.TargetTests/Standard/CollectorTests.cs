using System.Runtime.CompilerServices;

namespace Tenspan.Tests;

/// <summary>With no pinned heap and no look at the stack, the collector alone must keep each span's block.</summary>
public sealed unsafe class CollectorTests : LeakChecked
{
    public static TheoryData<int> Lengths => [4, 1_000, 100_000];

    [Theory]
    [MemberData(nameof(Lengths))]
    public void EveryKindOfReferenceKeepsItsBlock(int length)
    {
        Span<float> whole = Filled(length, 1), tail = Filled(length, 2)[^1..], ofMemory = OfMemory(length, 4);
        ref float element = ref Filled(length, 3)[length / 2];
        Span<float> wrapped = Wrapped(length, 5)[^1..];
        fixed (float* pointer = Filled(length, 6))
        {
            Churn(length);
            float[] found = [whole[0], tail[0], element, ofMemory[0], wrapped[0], *pointer];
            Assert.Equal([1, 2, 3, 4, 5, 6], found);
        }
    }

    [Theory]
    [MemberData(nameof(Lengths))]
    public void EachFrameOfARecursionKeepsItsBlock(int length) => Assert.Equal(0, Spoilt(length, depth: 40));

    [Theory]
    [MemberData(nameof(Lengths))]
    public void ASpanSurvivesTheCollectionsOfAnotherThread(int length)
    {
        Span<float> span = Filled(length, 7);
        Task churning = Task.Run(() => Churn(length));
        while (!churning.IsCompleted) Assert.Equal(-1, span.IndexOfAnyExcept(7));
        churning.Wait();
        Assert.Equal(-1, span.IndexOfAnyExcept(7));
    }

    [Fact]
    public void ABlockIsCollectedOnceItsSpansAreGone()
    {
        const int Length = 1 << 20;
        long before = GC.GetTotalMemory(forceFullCollection: true);
        for (int round = 0; round < 50; round++) Filled(Length, 1);
        Assert.InRange(GC.GetTotalMemory(forceFullCollection: true) - before, long.MinValue, 10L * Length * sizeof(float));
    }

    // In the pool a block is not pinned. A full collection would move it too, but would also empty the pool.
    [Fact]
    public void ABlockThatMovedInThePoolIsFoundAgain()
    {
        for (int round = 0; round < 20; round++)
        {
            Apart(() => Enumerable.Range(0, 8).Select(_ => Zeros<float>([500 + (100 * round)])).ToList())
                .ForEach(tensor => tensor.Dispose());
            GC.Collect(0);
            using NativeTensor<float> reused = Full([500 + (100 * round)], 3f);
            Assert.True(TensorMarshal.TryGetArray(reused, out Array? array, out long offset));
            Assert.Equal(3, ((float[])array)[offset / sizeof(float)]);
        }
    }

    private static int Spoilt(int length, int depth)
    {
        ref float element = ref Filled(length, depth)[length - 1];
        int below = depth > 0 ? Spoilt(length, depth - 1) : 0;
        if (depth == 0) Churn(length);
        return below + (element == depth ? 0 : 1);
    }

    private static void Churn(int length)
    {
        for (int round = 0; round < 3; round++)
        {
            GC.Collect(0);
            OverwriteFreedMemory(length);
            Collect();
            for (int copy = 0; copy < 20; copy++) Filled(length, -1);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Span<float> Filled(int length, float value)
    {
        using NativeTensor<float> tensor = Full([length], value);
        return tensor.AsSpan();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Span<float> Wrapped(int length, float value)
    {
        using NativeTensor<float> tensor = Wrap(new float[length]);
        tensor.Fill(value);
        return tensor.AsSpan();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Span<float> OfMemory(int length, float value)
    {
        using NativeTensor<float> tensor = Full([length], value);
        using System.Buffers.MemoryManager<float> manager = tensor.CreateMemoryManager();
        return manager.Memory.Span;
    }
}
