using System.Numerics;

namespace Tenspan;

/// <summary>The spectra of a signal's overlapping segments.</summary>
/// <param name="Frequencies">In cycles per unit of time.</param>
/// <param name="Times">Of each segment's centre.</param>
/// <param name="Spectrum">Of shape (..., frequencies, times). Each is divided by the window's sum.</param>
public sealed record ShortTimeSpectrum<TReal, TComplex>(
    NativeTensor<TReal> Frequencies, NativeTensor<TReal> Times, NativeTensor<TComplex> Spectrum)
    where TReal : unmanaged
    where TComplex : unmanaged;

public static unsafe partial class Fourier
{
    /// <summary>The short-time transform along the last axis. The usual window is the periodic Hann window.</summary>
    public static ShortTimeSpectrum<float, ComplexSingle> Stft(
        NativeTensor<float> signal, ShortTimeOptions? options = null, NativeTensor<float>? window = null) =>
        Segmented<float, ComplexSingle>(signal, options ?? new(), window);

    /// <inheritdoc cref="Stft(NativeTensor{float}, ShortTimeOptions?, NativeTensor{float}?)"/>
    public static ShortTimeSpectrum<double, Complex> Stft(
        NativeTensor<double> signal, ShortTimeOptions? options = null, NativeTensor<double>? window = null) =>
        Segmented<double, Complex>(signal, options ?? new(), window);

    /// <summary>The signal of a short-time spectrum, followed by the zeros that filled its last segment.</summary>
    public static NativeTensor<float> InverseStft(
        NativeTensor<ComplexSingle> spectrum, ShortTimeOptions? options = null, NativeTensor<float>? window = null) =>
        Dispatch.Dense<float>("Istft", (options ?? new()).ToAttributes(), WithWindow(spectrum, window));

    /// <inheritdoc cref="InverseStft(NativeTensor{ComplexSingle}, ShortTimeOptions?, NativeTensor{float}?)"/>
    public static NativeTensor<double> InverseStft(
        NativeTensor<Complex> spectrum, ShortTimeOptions? options = null, NativeTensor<double>? window = null) =>
        Dispatch.Dense<double>("Istft", (options ?? new()).ToAttributes(), WithWindow(spectrum, window));

    /// <summary>The Hann window. A periodic one is for taking spectra, and a symmetric one for filters.</summary>
    public static NativeTensor<T> Hann<T>(long length, bool periodic = false, TensorDevice device = default)
        where T : unmanaged => Window<T>(new() { ["kind"] = "hann" }, length, periodic, device);

    /// <summary>The Hamming window.</summary>
    public static NativeTensor<T> Hamming<T>(long length, bool periodic = false, TensorDevice device = default)
        where T : unmanaged => Window<T>(new() { ["kind"] = "hamming" }, length, periodic, device);

    /// <summary>The Blackman window.</summary>
    public static NativeTensor<T> Blackman<T>(long length, bool periodic = false, TensorDevice device = default)
        where T : unmanaged => Window<T>(new() { ["kind"] = "blackman" }, length, periodic, device);

    /// <summary>The Kaiser window, which narrows as <paramref name="beta"/> grows.</summary>
    public static NativeTensor<T> Kaiser<T>(
        long length, double beta, bool periodic = false, TensorDevice device = default)
        where T : unmanaged => Window<T>(new() { ["kind"] = "kaiser", ["beta"] = beta }, length, periodic, device);

    private static NativeTensor<T> Window<T>(
        OperatorAttributes attributes, long length, bool periodic, TensorDevice device)
        where T : unmanaged
    {
        attributes["length"] = length;
        attributes["periodic"] = periodic;
        return Make<T>("FftWindow", attributes, device);
    }

    private static AnyTensor[] WithWindow(AnyTensor input, AnyTensor? window) =>
        window is null ? [input] : [input, window];

    private static ShortTimeSpectrum<TReal, TComplex> Segmented<TReal, TComplex>(
        NativeTensor<TReal> signal, ShortTimeOptions options, NativeTensor<TReal>? window)
        where TReal : unmanaged
        where TComplex : unmanaged
    {
        OperatorAttributes attributes = options.ToAttributes();
        attributes["rate"] = options.Rate;
        AnyTensor[] found = Dispatch.All("Stft", attributes, WithWindow(signal, window));
        return new(found[1].As<TReal>(), found[2].As<TReal>(), found[0].As<TComplex>());
    }
}
