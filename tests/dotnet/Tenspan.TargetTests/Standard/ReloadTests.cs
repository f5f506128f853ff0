using System.Runtime.InteropServices;

namespace Tenspan.Tests;

/// <summary>
/// Unity's editor unloads all managed code when it reloads scripts, and keeps the native library. This needs Mono, and
/// a process in whose first domain Tenspan is not used.
/// </summary>
[Trait("Needs", "OwnProcess")]
public sealed class ReloadTests
{
    [Fact]
    public void TheNativeLibraryOutlivesEachDomain()
    {
        for (int reload = 0; reload < 3; reload++)
        {
            AppDomain domain = AppDomain.CreateDomain("Scripts");
            Assert.Equal(0, domain.ExecuteAssembly(typeof(ReloadTests).Assembly.Location, [nameof(CarelessScripts)]));
            Assert.InRange(tenspan_live_blocks(), 3, long.MaxValue);
            AppDomain.Unload(domain);
            Assert.Equal(0, tenspan_live_blocks());
            // A hook that was left behind would be called here.
            Assert.Equal(0, tenspan_empty(ElementType.Single, [100], 1, 0, 0, out IntPtr tensor));
            tenspan_release(tensor);
        }
    }

    [Fact]
    public void AReloadWaitsForWorkOnOtherThreads()
    {
        for (int reload = 0; reload < 5; reload++)
        {
            AppDomain domain = AppDomain.CreateDomain("Scripts");
            Assert.Equal(0, domain.ExecuteAssembly(typeof(ReloadTests).Assembly.Location, [nameof(BusyScripts)]));
            AppDomain.Unload(domain);
            Assert.Equal(0, tenspan_live_blocks());
        }
    }

    [DllImport("tenspan_c")]
    private static extern long tenspan_live_blocks();

    [DllImport("tenspan_c")]
    private static extern int tenspan_empty(ElementType type, long[] shape, long rank, int space, int device, out IntPtr result);

    [DllImport("tenspan_c")]
    private static extern void tenspan_release(IntPtr tensor);
}

/// <summary>Leaves a task that computes until its domain ends.</summary>
[Trait("Needs", "OwnProcess")]
public sealed class BusyScripts
{
    [Fact]
    public void LeaveWorkRunning()
    {
        NativeRuntime.ThreadCount = 4;
        NativeTensor<float> matrices = new TensorRandom(1).Normal<float>([16, 100, 100]);
        ManualResetEventSlim hasRun = new();
        _ = Task.Run(() =>
        {
            while (true)
            {
                _ = LinearAlgebra.Svd(matrices);
                hasRun.Set();
            }
        });
        Assert.True(hasRun.Wait(TimeSpan.FromMinutes(1)));
    }
}

/// <summary>What runs in each domain of <see cref="ReloadTests"/>. It disposes nothing.</summary>
[Trait("Needs", "OwnProcess")]
public sealed class CarelessScripts
{
    private static readonly List<object> Kept = [];

    [Fact]
    public void LeaveTensorsAndASessionBehind()
    {
        NativeRuntime.ThreadCount = 4;
        NativeTensor<float> large = Ones<float>([400, 400]), product = MatMul(large, large);
        OnnxSession session = new(OnnxModel.FromBytes(OnnxTests.Doubling));
        Dictionary<string, AnyTensor> inputs = OnnxTests.Inputs(1, 2);
        Kept.AddRange([large, product, session, inputs, session.Run(inputs)]);
        // The library's own threads allocate for these, and so enter the domain.
        Kept.Add(LinearAlgebra.Svd(new TensorRandom(1).Normal<float>([16, 100, 100])));
        Assert.Equal(400, product.AsSpan()[^1]);
    }
}
