namespace Tenspan;

/// <summary>Which sums a convolution gives, for lines of lengths n and m of which n is the longer.</summary>
public enum ConvolveMode
{
    /// <summary>All n + m - 1 in which the lines meet.</summary>
    Full,
    /// <summary>The middle n.</summary>
    Same,
    /// <summary>The n - m + 1 in which the shorter lies wholly within the longer.</summary>
    Valid,
}

public static partial class Fourier
{
    /// <summary>The convolution of two lines: by FFT where that is quicker, unless <paramref name="direct"/>.</summary>
    public static NativeTensor<T> Convolve<T>(
        NativeTensor<T> a, NativeTensor<T> b, ConvolveMode mode = ConvolveMode.Full, bool direct = false)
        where T : unmanaged => Dispatch.Dense<T>("Convolve", Sliding(mode, direct), [a, b]);

    /// <summary>Their cross-correlation, with <paramref name="b"/> conjugated.</summary>
    public static NativeTensor<T> Correlate<T>(
        NativeTensor<T> a, NativeTensor<T> b, ConvolveMode mode = ConvolveMode.Valid, bool direct = false)
        where T : unmanaged => Dispatch.Dense<T>("Correlate", Sliding(mode, direct), [a, b]);

    private static OperatorAttributes Sliding(ConvolveMode mode, bool direct) =>
        new() { ["mode"] = NameOf(mode), ["method"] = direct ? "direct" : "quickest" };
}
