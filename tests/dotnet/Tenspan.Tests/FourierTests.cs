using System.Numerics;
using TorchSharp;
using static Tenspan.Fourier;
using Tensor = TorchSharp.torch.Tensor;
using Theirs = TorchSharp.torch.fft;

namespace Tenspan.Tests;

public sealed class FourierTests : LeakChecked
{
    [Fact]
    public void TransformsAgreeWithTorch()
    {
        using IDisposable scope = torch.NewDisposeScope();
        NativeTensor<double> x = new TensorRandom(17).Normal<double>([6, 131]);
        Tensor theirs = x.CopyToTorchTensor();
        FourierOptions both = new() { Axes = [0, 1], Shape = [8, 131], Norm = FourierNorm.Ortho };
        Same(Theirs.fft_(theirs), Fft(x));
        Same(Theirs.fft_(Theirs.fft_(theirs), dim: 0), Fft(Fft(x), new() { Axes = [0] }));
        Same(Theirs.rfftn(theirs, [8, 131], [0, 1], FFTNormType.Ortho), RealFft(x, both));
        Same(Theirs.ifft(Theirs.rfft(theirs)), InverseFft(RealFft(x)));
        Near(x.ToArray(), InverseRealFft(RealFft(x), new() { Shape = [131] }).ToArray(), 1e-12);
    }

    [Fact]
    public void FloatsStayFloats()
    {
        NativeTensor<float> x = Create<float>([1, 2, 4, 8], [4]);
        Assert.Equal([new(15, 0), new(-3, 6), new(-5, 0)], RealFft(x).ToArray());
        Assert.Equal(x.ToArray(), InverseRealFft(RealFft(x)).ToArray());
        Assert.Equal(new ComplexSingle(8, 0), InverseFft(Fft(x)).ToArray()[3]);
        Assert.Equal(5, Magnitudes(RealFft(x)).ToArray()[2]);
        Assert.Equal(Math.Atan2(6, -3), Phases(RealFft(x)).ToArray()[1], 1e-6);
        Assert.Equal(30, Dct(x).ToArray()[0]);
        Assert.Equal(8, InverseDct(Dct(x, new() { Type = 3 }), new() { Type = 3 }).ToArray()[3], 1e-5);
    }

    [Fact]
    public void AShortTimeSpectrumGivesItsSignalBack()
    {
        NativeTensor<double> x = new TensorRandom(3).Normal<double>([96]), window = Hamming<double>(32, periodic: true);
        ShortTimeOptions options = new() { Rate = 64, Overlap = 24 };
        (NativeTensor<double> frequencies, NativeTensor<double> times, NativeTensor<Complex> spectrum) =
            Stft(x, options, window);
        Assert.Equal([17, 13], spectrum.Shape.ToArray());
        Assert.Equal((2, 0.125), (frequencies.ToArray()[1], times.ToArray()[1]));
        Near(x.ToArray(), InverseStft(spectrum, options, window).ToArray(), 1e-12);
        Assert.Contains("those of stft", Assert.ThrowsAny<Exception>(() => InverseStft(spectrum)).Message);
    }

    [Fact]
    public void CompanionsHaveNumPysMeanings()
    {
        NativeTensor<double> x = Create<double>([1, 2, 4], [3]), step = Create<double>([1, -1], [2]);
        Assert.Equal([0, 1, -2, -1], Frequencies<double>(4, 0.25).ToArray());
        Assert.Equal([0, 1, 2], RealFrequencies<double>(4, 0.25).ToArray());
        Assert.Equal([4, 1, 2], Shift(x).ToArray());
        Assert.Equal([2, 4, 1], InverseShift(x, 0).ToArray());
        Assert.Equal([1, 1, 2, -4], Convolve(x, step).ToArray());
        Assert.Equal([-1, -1, -2], Correlate(x, step, ConvolveMode.Same, direct: true).ToArray());
        Near([0, 0.5, 1, 0.5], Hann<double>(4, periodic: true).ToArray(), 1e-12);
        Near([0, 0.34, 1, 0.34, 0], Blackman<double>(5).ToArray(), 1e-12);
        Near([0.03671089227128667, 1], Kaiser<double>(2, 5, periodic: true).ToArray(), 1e-12);
    }

    private static void Same(Tensor expected, NativeTensor<Complex> found)
    {
        Assert.Equal(expected.shape, found.Shape.ToArray());
        Near(
            expected.view_as_real().AsNativeTensor<double>().ToArray(),
            [.. found.ToArray().SelectMany(value => new[] { value.Real, value.Imaginary })],
            1e-10);
    }
}
