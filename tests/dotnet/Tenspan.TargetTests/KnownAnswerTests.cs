namespace Tenspan.Tests;

/// <summary>A case from each of the areas whose tests in Tenspan.Tests need libtorch.</summary>
public sealed class KnownAnswerTests : LeakChecked
{
    [Fact]
    public void OpsCompute()
    {
        NativeTensor<double> a = Range(1.0, 7).Reshape(2, 3);
        Near([14, 32, 32, 77], MatMul(a, a.Transpose()).ToArray());
        Near([5, 7, 9], Sum(a, 0).ToArray());
        Near([0.25, 0.75], SoftMax(Create([0, Math.Log(3)])).ToArray());
        Near([1, 2, 3], Sort(Create([3.0, 1, 2])).ToArray());
    }

    [Fact]
    public void AGradientIsFound()
    {
        NativeTensor<double> x = Create([1.0, -2]).AsVariable();
        using Gradients gradients = Sum(x * x).Backward();
        Near([2, -4], gradients.Of(x).ToArray());
    }

    [Fact]
    public void ASystemIsSolved()
    {
        Near([1, 2], LinearAlgebra.Solve(Create([2.0, 1, 1, 3], [2, 2]), Create([4.0, 7])).ToArray());
        Assert.Throws<LinearAlgebraException>(() => LinearAlgebra.Solve(Zeros<double>([2, 2]), Ones<double>([2])));
    }

    [Fact]
    public void ASignalIsTransformed() => Near([0, 2, 0], Fourier.Magnitudes(Fourier.RealFft(Create([1.0, 0, -1, 0]))).ToArray());

    [Fact]
    public void ARecurrentLayerCarriesItsState()
    {
        using RecurrentLayer<double> layer = Layer.Rnn<double>(new(Ones<double>([1, 1]), Full([1, 1], 2.0)));
        Near([Math.Tanh(1), Math.Tanh(1 + (2 * Math.Tanh(1)))], layer.Run(Ones<double>([2, 1, 1])).Outputs.ToArray());
    }
}
