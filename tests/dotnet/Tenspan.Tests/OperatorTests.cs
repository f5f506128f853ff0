namespace Tenspan.Tests;

public sealed class OperatorTests : LeakChecked
{
    [Fact]
    public void OperatorsAreListedAndCalledByName()
    {
        Assert.Contains(Operators.List(), entry => entry.Signature.StartsWith("Softmax(", StringComparison.Ordinal));
        NativeTensor<int> x = Create([3, 9, 5]);
        AnyTensor[] top = Operators.Call("TopK", [x], new() { ["k"] = 2 });
        Assert.Equal([9, 5], top[0].As<int>().ToArray());
        Assert.Equal([1, 2], top[1].As<long>().ToArray());
        using TensorOperator clip = Operators.Resolve("Clip");
        clip.RunInto([x, null, Scalar(4)], x);
        Assert.Equal([3, 4, 4], x.ToArray());
    }

    [Fact]
    public void BadNamesAttributesAndInputsAreRefused()
    {
        Refuses<ArgumentException>("Sofmax", () => Operators.Resolve("Sofmax"));
        Refuses<ArgumentException>("axes", () => Operators.Resolve("Softmax", new() { ["axes"] = 1 }));
        Refuses<ArgumentException>("axis", () => Operators.Resolve("Softmax", new() { ["axis"] = "one" }));
        Refuses<ArgumentException>("null", () => Operators.Call("Add", [Scalar(1), null]));
        Refuses<ArgumentException>("Add", () => Operators.Call("Add", [Scalar(1)]));
        Assert.Throws<FileNotFoundException>(() => Operators.LoadLibrary(Library("absent")));
        TensorOperator gone = Operators.Resolve("Neg");
        gone.Dispose();
        Assert.Throws<ObjectDisposedException>(() => gone.Run(Scalar(1)));
    }

    [Fact]
    public void ALoadedOperatorInfersRunsAndGivesGradients()
    {
        Assert.Contains(Operators.LoadLibrary(Library("example")), entry => entry.Name == "example.Dropout");
        using TensorOperator dropout = Operators.Resolve("example.Dropout", new() { ["ratio"] = 0.5 });
        Assert.Equal([4, 8], dropout.Infer(new TensorSpec([4, 8], ElementType.Single))[0].Shape);
        NativeTensor<float> ones = Ones<float>([4, 8]);
        AnyTensor[] outputs = dropout.Run([ones], new TensorRandom(1));
        float[] kept = outputs[0].As<float>().ToArray();
        Assert.Equal([0, 2], kept.Distinct().Order());
        Assert.Equal(kept, dropout.Run([ones], new TensorRandom(1))[0].As<float>().AsSpan());
        Assert.Equal(kept, dropout.Backward([ones], outputs, [ones])[0].As<float>().ToArray());
    }

    [Fact]
    public void ALoadedOperatorKeepsItsState()
    {
        Operators.LoadLibrary(Library("moving_average"));
        using TensorOperator average = Operators.Resolve("example.MovingAverage", new() { ["weight"] = 0.5 });
        Assert.Equal([4], average.Run(Create([8f]))[0].As<float>().ToArray());
        Assert.Equal([6], average.Run(Create([8f]))[0].As<float>().ToArray());
    }

    private static string Library(string name) =>
        Path.Combine(
            Environment.GetEnvironmentVariable("TENSPAN_TEST_LIBRARIES") ?? "",
            Environment.OSVersion.Platform == PlatformID.Win32NT ? $"{name}.dll" : $"{name}.so");
}
