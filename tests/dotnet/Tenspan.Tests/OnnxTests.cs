namespace Tenspan.Tests;

public sealed class OnnxTests : LeakChecked
{
    // y = x + x, where x is float32 of shape (?, 2).
    internal static readonly byte[] Doubling = Convert.FromHexString(
        "3a280a0e0a01780a017812017922034164645a110a0178120c0a0a080112060a000a02080262030a017942021015");

    [Fact]
    public void AModelDescribesItselfAndRefusesBadFiles()
    {
        using OnnxModel model = OnnxModel.FromBytes(Doubling);
        OnnxPort input = Assert.Single(model.Inputs);
        Assert.Equal(("x", ElementType.Single), (input.Name, input.ElementType));
        Assert.Equal([-1, 2], input.Shape!);
        Assert.Null(Assert.Single(model.Outputs).Shape);
        Assert.Null(model.ConstantOutput("y"));
        Refuses<ArgumentException>("'z'", () => model.ConstantOutput("z"));
        Refuses<IOException>("cut short", () => OnnxModel.FromBytes(Doubling.AsSpan(0, 20)));
        Assert.Throws<FileNotFoundException>(() => OnnxModel.Load("absent.onnx"));
    }

    [Fact]
    public void ASessionOutlivesItsModelAndCarriesAStateInPlace()
    {
        OnnxModel model = OnnxModel.FromBytes(Doubling);
        using OnnxSession session = new(model, profile: true);
        model.Dispose();
        float[] state = [1, -2];
        Dictionary<string, AnyTensor> inputs = new() { ["x"] = NativeTensor.Wrap(state, [1, 2]) };
        Dictionary<string, AnyTensor> outputs = new() { ["y"] = inputs["x"] };
        AnyTensor first = session.Run(inputs)["y"];
        Parallel.For(0, 8, _ => session.RunInto(inputs, outputs));
        Assert.Equal([256, -512], state);
        Assert.Equal([2, -4], first.As<float>().ToArray());
        Assert.Equal("Add", Assert.Single(session.TakeProfile()).Type);
        Refuses<ArgumentException>("no input 'y'", () => session.Run(outputs));
        inputs["x"] = NativeTensor.Wrap(state);
        Refuses<ArgumentException>("'x' is float32 (2,)", () => session.Run(inputs));
        session.Dispose();
        Assert.Throws<ObjectDisposedException>(() => session.Seed(1));
    }

    [Fact]
    public void ResultsStandInAUsing()
    {
        using OnnxModel model = OnnxModel.FromBytes(Doubling);
        using OnnxSession session = new(model);
        AnyTensor y;
        using (OnnxResults results = session.Run(Inputs(1, -2)))
        {
            y = results["y"];
            Assert.Equal([2, -4], y.As<float>().ToArray());
        }

        Assert.Throws<ObjectDisposedException>(() => y.As<float>().ToArray());
    }

    [Fact]
    public void AWarmRunIntoMakesNoGarbage()
    {
        using OnnxModel model = OnnxModel.FromBytes(Doubling);
        using OnnxSession session = new(model);
#if NET
        using CancellationTokenSource source = new();
        CancellationToken token = source.Token;
#else
        // Mono itself makes garbage to register with a token.
        CancellationToken token = default;
#endif
        float[] doubled = new float[2];
        Dictionary<string, AnyTensor> inputs = Inputs(1, -2), outputs = new() { ["y"] = NativeTensor.Wrap(doubled, [1, 2]) };
        long BytesOfRuns()
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int run = 0; run < 100; run++) session.RunInto(inputs, outputs, run % 2 == 0 ? token : default);
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }

        BytesOfRuns();
        Assert.Equal(0, BytesOfRuns());
        Assert.Equal([2, -4], doubled);
    }

    [Fact]
    public void ARunIsCancelledOrRefusedItsMemory()
    {
        using OnnxModel model = OnnxModel.FromBytes(Doubling);
        using OnnxSession session = new(model, new OnnxSessionOptions { MemoryLimit = 10_000 });
        using CancellationTokenSource source = new();
        source.Cancel();
        var error = Assert.Throws<OperationCanceledException>(() => session.Run(Inputs(1, 2), source.Token));
        Assert.Equal(source.Token, error.CancellationToken);
        Refuses<InsufficientMemoryException>("limit on memory", () => session.Run(Inputs(new float[8000])));
        Assert.Equal([2, 4], session.Run(Inputs(1, 2))["y"].As<float>().ToArray());
        Assert.Throws<DeviceException>(() => new OnnxSession(model, new OnnxSessionOptions { Device = TensorDevice.Cuda(99) }));
    }

    [Fact]
    public void AStateIsCarriedRestoredAndReset()
    {
        using OnnxModel model = OnnxModel.FromBytes(Doubling);
        using OnnxSession session = new(model);
        using OnnxCarriedState state = new(model, [new("x", "y")], batch: 2);
        Dictionary<string, AnyTensor> none = [];
        NativeTensor<float> kept = state.GetTensor("x").As<float>();
        kept.AsSpan().Fill(1);
        Assert.Equal([2, 2, 2, 2], state.Step(session, none)["y"].As<float>().ToArray());
        state.ResetRows(1);
        state.StepInto(session, none, none);
        Assert.Equal([4, 4, 0, 0], kept.ToArray());
        state.Reset();
        Assert.Equal([0, 0, 0, 0], kept.ToArray());
        Refuses<ArgumentException>("is carried", () => state.Step(session, Inputs(1, 2)));
        Refuses<ArgumentException>("no output 'z'", () => new OnnxCarriedState(model, [new("x", "z")]).Dispose());
        Refuses<ArgumentException>("past", () => OnnxCarriedState.KeyValueCache(model));
    }

    internal static Dictionary<string, AnyTensor> Inputs(params float[] values) =>
        new() { ["x"] = NativeTensor.Wrap(values, [values.Length / 2, 2]) };
}
