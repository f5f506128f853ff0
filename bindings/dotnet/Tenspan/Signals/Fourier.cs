using System.Numerics;

namespace Tenspan;

/// <summary>Fourier transforms of any length, and their companions, with NumPy's and SciPy's meanings.</summary>
public static partial class Fourier
{
    /// <summary>The discrete Fourier transform.</summary>
    public static NativeTensor<ComplexSingle> Fft(
        NativeTensor<ComplexSingle> x, FourierOptions? options = null, NativeTensor<ComplexSingle>? destination = null) =>
        Transform("Fft", x, options, destination);

    /// <inheritdoc cref="Fft(NativeTensor{ComplexSingle}, FourierOptions?, NativeTensor{ComplexSingle}?)"/>
    public static NativeTensor<Complex> Fft(
        NativeTensor<Complex> x, FourierOptions? options = null, NativeTensor<Complex>? destination = null) =>
        Transform("Fft", x, options, destination);

    /// <inheritdoc cref="Fft(NativeTensor{ComplexSingle}, FourierOptions?, NativeTensor{ComplexSingle}?)"/>
    public static NativeTensor<ComplexSingle> Fft(
        NativeTensor<float> x, FourierOptions? options = null, NativeTensor<ComplexSingle>? destination = null) =>
        Transform("Fft", x, options, destination);

    /// <inheritdoc cref="Fft(NativeTensor{ComplexSingle}, FourierOptions?, NativeTensor{ComplexSingle}?)"/>
    public static NativeTensor<Complex> Fft(
        NativeTensor<double> x, FourierOptions? options = null, NativeTensor<Complex>? destination = null) =>
        Transform("Fft", x, options, destination);

    /// <summary>The inverse of the discrete Fourier transform.</summary>
    public static NativeTensor<ComplexSingle> InverseFft(
        NativeTensor<ComplexSingle> x, FourierOptions? options = null, NativeTensor<ComplexSingle>? destination = null) =>
        Transform("Ifft", x, options, destination);

    /// <inheritdoc cref="InverseFft(NativeTensor{ComplexSingle}, FourierOptions?, NativeTensor{ComplexSingle}?)"/>
    public static NativeTensor<Complex> InverseFft(
        NativeTensor<Complex> x, FourierOptions? options = null, NativeTensor<Complex>? destination = null) =>
        Transform("Ifft", x, options, destination);

    /// <summary>The first n / 2 + 1 values of the transform of a real signal of length n.</summary>
    public static NativeTensor<ComplexSingle> RealFft(
        NativeTensor<float> x, FourierOptions? options = null, NativeTensor<ComplexSingle>? destination = null) =>
        Transform("Rfft", x, options, destination);

    /// <inheritdoc cref="RealFft(NativeTensor{float}, FourierOptions?, NativeTensor{ComplexSingle}?)"/>
    public static NativeTensor<Complex> RealFft(
        NativeTensor<double> x, FourierOptions? options = null, NativeTensor<Complex>? destination = null) =>
        Transform("Rfft", x, options, destination);

    /// <summary>The real signal of such a spectrum. Its last length is even unless the shape is given.</summary>
    public static NativeTensor<float> InverseRealFft(
        NativeTensor<ComplexSingle> x, FourierOptions? options = null, NativeTensor<float>? destination = null) =>
        Transform("Irfft", x, options, destination);

    /// <inheritdoc cref="InverseRealFft(NativeTensor{ComplexSingle}, FourierOptions?, NativeTensor{float}?)"/>
    public static NativeTensor<double> InverseRealFft(
        NativeTensor<Complex> x, FourierOptions? options = null, NativeTensor<double>? destination = null) =>
        Transform("Irfft", x, options, destination);

    /// <summary>The magnitudes of a spectrum, as real numbers.</summary>
    public static NativeTensor<float> Magnitudes(NativeTensor<ComplexSingle> spectrum) =>
        Dispatch.Dense<float>("Abs", [spectrum]);

    /// <inheritdoc cref="Magnitudes(NativeTensor{ComplexSingle})"/>
    public static NativeTensor<double> Magnitudes(NativeTensor<Complex> spectrum) =>
        Dispatch.Dense<double>("Abs", [spectrum]);

    /// <summary>Its angles, in radians from -pi to pi.</summary>
    public static NativeTensor<float> Phases(NativeTensor<ComplexSingle> spectrum) =>
        Dispatch.Dense<float>("Angle", [spectrum]);

    /// <inheritdoc cref="Phases(NativeTensor{ComplexSingle})"/>
    public static NativeTensor<double> Phases(NativeTensor<Complex> spectrum) =>
        Dispatch.Dense<double>("Angle", [spectrum]);

    /// <summary>The discrete cosine transform of floats or doubles.</summary>
    public static NativeTensor<T> Dct<T>(
        NativeTensor<T> x, CosineOptions? options = null, NativeTensor<T>? destination = null)
        where T : unmanaged => Dispatch.Dense("Dct", (options ?? new()).ToAttributes(), [x], destination);

    /// <summary>The inverse of <see cref="Dct"/> with the same options.</summary>
    public static NativeTensor<T> InverseDct<T>(
        NativeTensor<T> x, CosineOptions? options = null, NativeTensor<T>? destination = null)
        where T : unmanaged => Dispatch.Dense("Idct", (options ?? new()).ToAttributes(), [x], destination);

    /// <summary>The frequency of each value of a transform, in cycles per unit of the samples' spacing.</summary>
    public static NativeTensor<T> Frequencies<T>(long length, double spacing = 1, TensorDevice device = default)
        where T : unmanaged =>
        Make<T>("FftFrequencies", new() { ["length"] = length, ["spacing"] = spacing }, device);

    /// <summary>The same for the shorter transform of a real signal of this length.</summary>
    public static NativeTensor<T> RealFrequencies<T>(long length, double spacing = 1, TensorDevice device = default)
        where T : unmanaged =>
        Make<T>("FftFrequencies", new() { ["length"] = length, ["spacing"] = spacing, ["real"] = true }, device);

    /// <summary>A spectrum with the zero frequency in the middle of the given axes, or of all.</summary>
    public static NativeTensor<T> Shift<T>(NativeTensor<T> x, params ReadOnlySpan<long> axes)
        where T : unmanaged => Dispatch.Dense<T>("FftShift", new() { ["axes"] = axes }, [x]);

    /// <summary>The inverse of <see cref="Shift{T}(NativeTensor{T}, ReadOnlySpan{long})"/>.</summary>
    public static NativeTensor<T> InverseShift<T>(NativeTensor<T> x, params ReadOnlySpan<long> axes)
        where T : unmanaged => Dispatch.Dense<T>("FftShift", new() { ["axes"] = axes, ["inverse"] = true }, [x]);

    /// <summary>The registry's name for a choice. It refuses that of a number which is none.</summary>
    internal static string NameOf<TChoice>(TChoice choice) where TChoice : struct, Enum =>
        choice.ToString().ToLowerInvariant();

    private static NativeTensor<T> Transform<T>(
        string name, AnyTensor x, FourierOptions? options, NativeTensor<T>? destination)
        where T : unmanaged =>
        options is null
            ? Dispatch.Dense(name, [x], destination)
            : Dispatch.Dense(name, options.Attributes, [x], destination);

    private static NativeTensor<T> Make<T>(string name, OperatorAttributes attributes, TensorDevice device)
        where T : unmanaged => Dispatch.Dense<T>(name, NativeTensor.Making<T>(attributes, device), []);
}
