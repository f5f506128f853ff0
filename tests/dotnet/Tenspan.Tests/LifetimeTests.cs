using System.Buffers;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Tenspan.Tests;

public sealed unsafe class LifetimeTests : LeakChecked
{
    private static readonly float[] Values = [1, 2, 3, 4];

    public static TheoryData<string, bool> Orders()
    {
        static IEnumerable<string> Permutations(string letters) => letters.Length == 0
            ? [""]
            : letters.SelectMany((first, at) => Permutations(letters.Remove(at, 1)).Select(rest => first + rest));

        TheoryData<string, bool> cases = [];
        foreach (string order in Permutations("tvmp"))
        {
            cases.Add(order, false);
            cases.Add(order, true);
        }

        return cases;
    }

    [Theory]
    [MemberData(nameof(Orders))]
    public void TensorViewMemoryAndPinEndInAnyOrder(string order, bool wrapped)
    {
        NativeTensor<float> tensor = wrapped ? Wrap(Values.ToArray()) : Create<float>(Values);
        NativeTensor<float> view = tensor.Slice(1..);
        MemoryManager<float> manager = tensor.CreateMemoryManager();
        MemoryHandle pin = manager.Pin(2);
        Dictionary<char, (IDisposable Owner, Func<float> Read)> holders = new()
        {
            ['t'] = (tensor, () => tensor[2]),
            ['v'] = (view, () => view[1]),
            ['m'] = (manager, () => ReadPinned(manager.Memory[2..])),
            ['p'] = (pin, () => *(float*)pin.Pointer),
        };
        foreach (char letter in order)
        {
            Assert.Equal(1, Blocks);
            Assert.All(holders.Values, holder => Assert.Equal(3, holder.Read()));
            holders.Remove(letter, out (IDisposable Owner, Func<float> Read) ended);
            ended.Owner.Dispose();
            ended.Owner.Dispose();
            if (letter != 'p') Assert.Throws<ObjectDisposedException>(() => ended.Read());
            GC.Collect(0);
            OverwriteFreedMemory(Values.Length);
        }

        Assert.Equal(0, Blocks);
    }

    [Theory]
    [InlineData(4, true)]
    [InlineData(4, false)]
    [InlineData(1 << 20, true)]
    [InlineData(1 << 20, false)]
    public void ASpanOutlivesItsTensor(int length, bool dispose)
    {
        Span<float> span = SpanOfSevens(length, dispose);
        Collect();
        Assert.Equal(0, Blocks);
        OverwriteFreedMemory(length);
        Assert.Equal(-1, span.IndexOfAnyExcept(7));
    }

    [Fact]
    public void ASpanOverAWrappedArrayFollowsItWhenItMoves()
    {
        float[] array = [1, 2, 3];
        Span<float> span;
        using (NativeTensor<float> tensor = Wrap(array), tail = tensor.Slice(1..)) span = tail.AsSpan();
        Collect();
        span[0] = 9;
        Assert.Equal([1, 9, 3], array);
    }

    [Fact]
    public void MemoryAndPinsOutliveACollectedTensor()
    {
        Memory<float> memory = Apart(() => Create<float>(Values).AsMemory());
        using MemoryHandle pin = Apart(() => Create<float>(Values).Pin(3));
        Collect();
        OverwriteFreedMemory(Values.Length);
        Assert.Equal(Values, memory.ToArray());
        Assert.Equal(4, *(float*)pin.Pointer);
    }

    [Fact]
    public void AWrappedArrayStaysPinnedUntilItsLastViewIsGone()
    {
        (NativeTensor<float> view, WeakReference array) = Apart(() =>
        {
            float[] twos = [2, 2, 2, 2];
            using NativeTensor<float> tensor = Wrap(twos);
            return (tensor.Reshape(2, 2), new WeakReference(twos));
        });
        Collect();
        OverwriteFreedMemory(4);
        Assert.Equal(8, Sum(view).ToScalar());
        Assert.True(array.IsAlive);
        view.Dispose();
        Collect();
        Assert.False(array.IsAlive);
    }

    [Fact]
    public void ABlockIsReusedUnlessItGaveOutItsArray()
    {
        static nint AddressAfter(Action<NativeTensor<float>> use)
        {
            using NativeTensor<float> tensor = Uninitialized<float>([12_345]);
            using MemoryHandle pin = tensor.Pin();
            use(tensor);
            return (nint)pin.Pointer;
        }

        nint first = AddressAfter(tensor =>
        {
#if NET
            using (tensor.Lease()) { }
#endif
        });
        Array? kept = null;
        Assert.Equal(0, first % 64);
        Assert.Equal(first, AddressAfter(tensor => TensorMarshal.TryGetArray(tensor, out kept, out _)));
        Assert.NotEqual(first, AddressAfter(_ => { }));
        GC.KeepAlive(kept);
    }

#if NET
    [Fact]
    public void ForeignMemoryIsLeasedAndReleasedOnce()
    {
        Allocation owner = new();
        NativeTensor<int> tensor = TensorMarshal.Wrap(owner.Data, [2, 2], [], owner);
        Refuses<InvalidOperationException>("Lease", () => tensor.AsSpan());
        Refuses<InvalidOperationException>("Lease", () => tensor.AsMemory());
        Refuses<InvalidOperationException>("Lease", () => tensor.AsTensorSpan());
        using (TensorLease<int> lease = tensor.Lease())
        {
            tensor.Dispose();
            lease.Span[3] = 5;
            Assert.Equal((5, 0), (owner.Data[3], owner.Releases));
        }

        Assert.Equal(1, owner.Releases);
    }
#endif

    [Fact]
    public void ForeignMemoryIsReleasedWhenWrappingFails()
    {
        Allocation first = new(), second = new();
        Assert.Throws<ArgumentException>(() => TensorMarshal.Wrap(first.Data, [2], [1, 1], first));
        Assert.Throws<ArgumentException>(() => TensorMarshal.Wrap(second.Data, [-2], [], second));
        Assert.Equal((1, 1), (first.Releases, second.Releases));
    }

    [Fact]
    public void OurOwnMemoryCanBeWrappedAgain()
    {
        NativeTensor<float> tensor = Create<float>(Values);
        using NativeTensor<float> part = Wrap(tensor.AsMemory()[1..3], [2, 1]);
        tensor.Dispose();
        Assert.Equal([2, 3], part.AsSpan());
    }

    [Fact]
    public void DLPackSharesTheElements()
    {
        NativeTensor<float> tensor = Create<float>(Values);
        using NativeTensor<float> back = TensorMarshal.FromDLPack(TensorMarshal.ToDLPack(tensor)).As<float>();
        tensor[0] = 8;
        tensor.Dispose();
        Assert.Equal([8, 2, 3, 4], back.ToArray());
    }

    private static float ReadPinned(Memory<float> memory)
    {
        using MemoryHandle pin = memory.Pin();
        return *(float*)pin.Pointer;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Span<float> SpanOfSevens(int length, bool dispose)
    {
        NativeTensor<float> tensor = Full([length], 7f);
        Span<float> span = tensor.AsSpan();
        if (dispose) tensor.Dispose();
        return span;
    }

    private sealed class Allocation : IDisposable
    {
        public int* Data { get; } = (int*)NativeMemory.AllocZeroed(4 * sizeof(int));

        public int Releases { get; private set; }

        public void Dispose()
        {
            if (Releases++ == 0) NativeMemory.Free(Data);
        }
    }
}
