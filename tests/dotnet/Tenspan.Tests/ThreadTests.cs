namespace Tenspan.Tests;

public sealed class ThreadTests : LeakChecked
{
    private const int Threads = 8;

    [Fact]
    public void ThreadsComputeWithTensorsThatOthersDispose()
    {
        NativeTensor<float>[] shared = [.. Enumerable.Range(0, 4).Select(_ => Full([300], 2f))];
        int computed = 0;
        OnThreads(random =>
        {
            for (int round = 0; round < 4000; round++)
            {
                ref NativeTensor<float> slot = ref shared[random.Next(shared.Length)];
                if (random.Next(3) == 0) Interlocked.Exchange(ref slot, Full([300], 2f)).Dispose();
                if (random.Next(1000) == 0) GC.Collect();
                try
                {
                    Assert.Equal(600, Use(Volatile.Read(ref slot), random.Next(6)));
                    Interlocked.Increment(ref computed);
                }
                catch (ObjectDisposedException)
                {
                    // Losing the race is allowed; a wrong value is not.
                }
            }
        });
        Assert.InRange(computed, Threads * 2000, Threads * 4000);
    }

    [Fact]
    public void ThreadsDisposeTheSameTensorsAtOnce()
    {
        NativeTensor<int>[] tensors = [.. Enumerable.Range(0, 5000).Select(value => Scalar(value))];
        OnThreads(_ => Array.ForEach(tensors, tensor => tensor.Dispose()));
        Assert.Equal(0, Blocks);
    }

    [Fact]
    public void LargeOpsFromManyThreadsAgree()
    {
        NativeTensor<float> matrix = new TensorRandom(1).Normal<float>([200, 200]);
        float[] expected = MatMul(matrix, matrix).ToArray();
        OnThreads(_ => Assert.True(expected.AsSpan().SequenceEqual(MatMul(matrix, matrix).AsSpan())));
    }

    [Fact]
    public void EachThreadGetsItsOwnError() => OnThreads(random =>
    {
        for (int round = 0; round < 100; round++)
        {
            string name = $"Missing{random.Next()}";
            Refuses<ArgumentException>(name, () => Operators.Resolve(name));
        }
    });

    private static float Use(NativeTensor<float> tensor, int way)
    {
        switch (way)
        {
            case 0: return Sum(tensor * 3 - tensor - tensor).ToScalar();
            case 1: return tensor.AsSpan().ToArray().Sum();
            case 2: return tensor.AsMemory().ToArray().Sum();
            case 3: return tensor[299] * tensor.Length;
            case 4: using (new TensorScope()) return Sum(tensor.Reshape(10, 30).Transpose()).ToScalar();
#if NET
            default: using (TensorLease<float> lease = tensor.Lease()) return lease.Span.ToArray().Sum();
#else
            default: return tensor.ToArray().Sum();
#endif
        }
    }

    private static void OnThreads(Action<Random> work)
    {
        using Barrier start = new(Threads);
        void Run(int seed)
        {
            start.SignalAndWait();
            work(new(seed));
        }

        Task.WaitAll(Enumerable.Range(0, Threads).Select(seed => Task.Factory.StartNew(
            () => Run(seed), CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default)).ToArray());
    }
}
