namespace Tenspan.Tests;

/// <summary>What .NET Standard does in a way of its own.</summary>
public sealed class StandardTests : LeakChecked
{
    [Fact]
    public void HalvesAreHeldPrintedAndConverted()
    {
        float[] values = [1.5f, -0.25f, 65504, float.PositiveInfinity];
        AnyTensor halves = Operators.Call("Cast", [Create(values)], new() { ["to"] = ElementType.Half })[0];
        Assert.EndsWith("[1.5, -0.25, 65504, Infinity]", halves.ToString());
        Assert.Equal(values, Operators.Call("Cast", [halves], new() { ["to"] = ElementType.Single })[0].As<float>().ToArray());
    }

    [Fact]
    public void TotalsAtTheLimitsAreExactOrRefused()
    {
        Assert.Equal(ulong.MaxValue, Sum(Create([ulong.MaxValue - 1, 1UL])).ToScalar());
        Assert.Equal(int.MinValue, Sum(Create([int.MinValue + 1, -1])).ToScalar());
        Assert.Throws<OverflowException>(() => Sum(Create([ulong.MaxValue, 1UL])));
        Assert.Throws<OverflowException>(() => Sum(Create([int.MinValue, -1])));
    }

    [Fact]
    public void TheErrorOfAMappedFileNamesNoLease()
    {
        using Scratch file = new();
        TensorFile.SaveNpy(file.Path, Ones<float>([2]));
        using NativeTensor<float> mapped = TensorFile.MapNpy<float>(file.Path);
        Refuses<InvalidOperationException>("them: copy them with CopyTo or Clone", () => mapped.AsReadOnlySpan());
    }
}
