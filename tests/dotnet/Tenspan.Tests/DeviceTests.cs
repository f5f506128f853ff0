namespace Tenspan.Tests;

/// <summary>
/// These need a native library with CUDA, such as that on the simulated device.
/// </summary>
[Trait("Needs", "Device")]
public sealed class DeviceTests : LeakChecked
{
    private static readonly TensorDevice Gpu = TensorDevice.Cuda();

    [Fact]
    public void ATensorMovesMultipliesAndComesBack()
    {
        Assert.True(NativeRuntime.HasCuda && TensorDevice.CudaCount > 0);
        using NativeTensor<float> x = Create<float>([1, 2, 3, 4, 5, 6], [2, 3]).To(Gpu);
        using NativeTensor<float> gram = MatMul(x, x.Transpose()) * 2;
        Gpu.Synchronize();
        Assert.Equal(Gpu, gram.Device);
        Assert.Equal([28, 64, 64, 154], gram.To(TensorDevice.Cpu).AsSpan());
        Assert.Equal([2, 5], x[.., 1].ToArray());
        Assert.Equal(21, Sum(x).ToScalar());
    }

    [Fact]
    public void AModelRunsThere()
    {
        using OnnxModel model = OnnxModel.FromBytes(OnnxTests.Doubling);
        using OnnxSession session = new(model, new OnnxSessionOptions { Device = Gpu, OutputsOnDevice = true });
        using OnnxResults first = session.Run(OnnxTests.Inputs(1, -2));
        using OnnxResults second = session.Run(new Dictionary<string, AnyTensor> { ["x"] = first["y"] });
        Assert.Equal(Gpu, second["y"].Device);
        Assert.Equal([4, -8], second["y"].As<float>().ToArray());
    }

    [Fact]
    public void SparseTensorsOptimizersAndRandomNumbersRunThere()
    {
        NativeTensor<float> weights = Ones<float>([2, 2], Gpu);
        using Optimizer<float> sgd = Optimizer.Create(weights, new SgdOptions { Rate = 0.5, Momentum = 0.5 });
        sgd.Step(MatMul(Create<float>([0, 2, 0, 0], [2, 2]).To(Gpu).ToSparse(), weights));
        Assert.Equal([0, 0, 1, 1], weights.ToArray());
        Assert.Equal(0.5, Average(new TensorRandom(1).Uniform<float>([4000], device: Gpu)).ToScalar(), 0.02);
    }

    [Fact]
    public void TheHostCannotReachItsElements()
    {
        NativeTensor<float> x = Zeros<float>([2], Gpu);
        Action[] uses = [() => x.AsSpan(), () => x.AsTensorSpan(), () => x.AsMemory(), () => x.Lease(), () => _ = x[0]];
        Assert.All(uses, use => Refuses<InvalidOperationException>("To(TensorDevice.Cpu)", use));
        Refuses<ArgumentException>("host", () => Add(x, Create([1f, 2])));
        Assert.Throws<DeviceException>(() => x.To(TensorDevice.Cuda(99)));
        Assert.Equal("Dense Single [2] on cuda:0", x.ToString());
    }
}
