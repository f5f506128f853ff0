namespace Tenspan;

/// <summary>How <see cref="Layer.Resize"/> makes a value between samples.</summary>
public enum Interpolation
{
    /// <summary>From the two beside it.</summary>
    Linear,
    /// <summary>From the nearest.</summary>
    Nearest,
    /// <summary>From four, by Keys's cubic with a = -0.75.</summary>
    Cubic,
}

/// <summary>How <see cref="Layer.Resize"/> lays its result over its input.</summary>
public enum ResizeAlignment
{
    /// <summary>The outer edges of the samples meet.</summary>
    Edges,
    /// <summary>The first and last samples meet.</summary>
    Corners,
    /// <summary>The first samples meet, and the nearest is the one below: PyTorch's "nearest".</summary>
    Start,
}

// The layers that have nothing to pack. Images are [batch, channels, ...].
public static partial class Layer
{
    /// <summary>An activation by itself.</summary>
    public static NativeTensor<T> Activate<T>(
        NativeTensor<T> x, Activation activation, NativeTensor<T>? destination = null)
        where T : unmanaged => Dispatch.Dense("Activate", activation.AddTo([]), [x], destination);

    /// <summary><c>x</c>, or below zero its product with slopes that broadcast.</summary>
    public static NativeTensor<T> PRelu<T>(
        NativeTensor<T> x, NativeTensor<T> slopes, NativeTensor<T>? destination = null)
        where T : unmanaged => Dispatch.Dense("PRelu", [x, slopes], destination);

    /// <summary>The largest element of each window.</summary>
    public static NativeTensor<T> MaxPool<T>(
        NativeTensor<T> x, PoolOptions options, NativeTensor<T>? destination = null)
        where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(options);
        return Dispatch.Dense("MaxPool", options.Attributes, [x], destination);
    }

    /// <summary>The mean of each window.</summary>
    public static NativeTensor<T> AveragePool<T>(
        NativeTensor<T> x, PoolOptions options, NativeTensor<T>? destination = null)
        where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(options);
        OperatorAttributes attributes = options.Attributes;
        attributes["count_padding"] = options.CountPadding;
        return Dispatch.Dense("AveragePool", attributes, [x], destination);
    }

    /// <summary>The largest element of each channel of each image. The other axes stay, with extent 1.</summary>
    public static NativeTensor<T> GlobalMaxPool<T>(NativeTensor<T> x, NativeTensor<T>? destination = null)
        where T : unmanaged => Dispatch.Dense("GlobalMaxPool", [x], destination);

    /// <summary>The same for the mean.</summary>
    public static NativeTensor<T> GlobalAveragePool<T>(NativeTensor<T> x, NativeTensor<T>? destination = null)
        where T : unmanaged => Dispatch.Dense("GlobalAveragePool", [x], destination);

    /// <summary>Gives the axes after the channels' a new size. Bytes are rounded.</summary>
    public static NativeTensor<T> Resize<T>(
        NativeTensor<T> x, ReadOnlySpan<long> size, Interpolation interpolation = default,
        ResizeAlignment alignment = default, NativeTensor<T>? destination = null)
        where T : unmanaged =>
        Dispatch.Dense("Resize", Resizing(size, interpolation, alignment), [x], destination);

    /// <summary>
    /// Resizes bytes of shape <c>[height, width, channels]</c> into <c>[channels, ..size]</c>, as
    /// <c>(pixel * scale - mean) / deviation</c>, in one pass. Both may have a batch before those axes. The mean and the
    /// deviation have a number for each channel, or one for all, or none.
    /// </summary>
    public static NativeTensor<float> PrepareImage(
        NativeTensor<byte> pixels, ReadOnlySpan<long> size, ReadOnlySpan<double> mean = default,
        ReadOnlySpan<double> deviation = default, double scale = 1.0 / 255, Interpolation interpolation = default,
        ResizeAlignment alignment = default, NativeTensor<float>? destination = null)
    {
        OperatorAttributes attributes = Resizing(size, interpolation, alignment);
        attributes["mean"] = mean.ToArray();
        attributes["deviation"] = deviation.ToArray();
        attributes["scale"] = scale;
        return Dispatch.Dense("PrepareImage", attributes, [pixels], destination);
    }

    /// <summary>Normalises over the last axes, as many as the weight has.</summary>
    public static NativeTensor<T> LayerNorm<T>(
        NativeTensor<T> x, NativeTensor<T> weight, NativeTensor<T>? bias = null, double epsilon = 1e-5,
        NativeTensor<T>? destination = null)
        where T : unmanaged =>
        Once("LayerNormalization", new() { ["epsilon"] = epsilon }, [x, weight, bias], destination);

    /// <summary>The same with the mean taken as zero.</summary>
    public static NativeTensor<T> RmsNorm<T>(
        NativeTensor<T> x, NativeTensor<T> weight, double epsilon = 1e-5, NativeTensor<T>? destination = null)
        where T : unmanaged => Once("RMSNormalization", new() { ["epsilon"] = epsilon }, [x, weight], destination);

    /// <summary>
    /// Normalises each group of channels of each image. The weight and the bias are <c>[channels]</c>.
    /// </summary>
    public static NativeTensor<T> GroupNorm<T>(
        NativeTensor<T> x, long groups, NativeTensor<T>? weight = null, NativeTensor<T>? bias = null,
        double epsilon = 1e-5, NativeTensor<T>? destination = null)
        where T : unmanaged =>
        Once(
            "GroupNormalization", new() { ["groups"] = groups, ["epsilon"] = epsilon }, [x, weight, bias], destination);

    /// <summary>The same with a group for each channel.</summary>
    public static NativeTensor<T> InstanceNorm<T>(
        NativeTensor<T> x, NativeTensor<T>? weight = null, NativeTensor<T>? bias = null, double epsilon = 1e-5,
        NativeTensor<T>? destination = null)
        where T : unmanaged =>
        Once("InstanceNormalization", new() { ["epsilon"] = epsilon }, [x, weight, bias], destination);

    /// <summary>Normalises each channel by statistics that training left.</summary>
    public static NativeTensor<T> BatchNorm<T>(
        NativeTensor<T> x, NativeTensor<T> mean, NativeTensor<T> variance, NativeTensor<T>? weight = null,
        NativeTensor<T>? bias = null, double epsilon = 1e-5, NativeTensor<T>? destination = null)
        where T : unmanaged =>
        Once("BatchNormalization", new() { ["epsilon"] = epsilon }, [x, mean, variance, weight, bias], destination);

    /// <summary>
    /// Normalises each channel by the batch's own statistics, and moves the running ones towards them in place.
    /// </summary>
    public static NativeTensor<T> BatchNormTraining<T>(
        NativeTensor<T> x, NativeTensor<T>? runningMean = null, NativeTensor<T>? runningVariance = null,
        NativeTensor<T>? weight = null, NativeTensor<T>? bias = null, double momentum = 0.1, double epsilon = 1e-5)
        where T : unmanaged =>
        Once<T>(
            "BatchNormalizationTraining", new() { ["momentum"] = momentum, ["epsilon"] = epsilon },
            [x, weight, bias, runningMean, runningVariance], null);

    /// <summary>
    /// Scaled dot-product attention over the last two axes. A mask is of bool, true where a key is seen, or of
    /// <typeparamref name="T"/> to add to the scores. The default scale is one over the root of the queries' width.
    /// </summary>
    public static NativeTensor<T> Attention<T>(
        NativeTensor<T> query, NativeTensor<T> key, NativeTensor<T> value, AnyTensor? mask = null, bool causal = false,
        double? scale = null, NativeTensor<T>? destination = null)
        where T : unmanaged
    {
        OperatorAttributes attributes = new() { ["causal"] = causal };
        if (scale is { } given) attributes["scale"] = given;
        return Once("Attention", attributes, [query, key, value, mask], destination);
    }

    /// <summary>Drops the padding of <c>[steps, batch, ...]</c>: step after step, the longest sequence first.</summary>
    public static NativeTensor<T> PackSequences<T>(
        NativeTensor<T> padded, ReadOnlySpan<long> lengths, bool batchFirst = false)
        where T : unmanaged
    {
        using NativeTensor<long> own = NativeTensor.Create(lengths);
        return Dispatch.Dense<T>("PackSequences", new() { ["batch_first"] = batchFirst }, [padded, own]);
    }

    /// <summary>
    /// Pads them again with zeros, to the longest's length or to <paramref name="steps"/> if that is more.
    /// </summary>
    public static NativeTensor<T> UnpackSequences<T>(
        NativeTensor<T> data, ReadOnlySpan<long> lengths, bool batchFirst = false, long steps = 0)
        where T : unmanaged
    {
        using NativeTensor<long> own = NativeTensor.Create(lengths);
        return Dispatch.Dense<T>(
            "UnpackSequences", new() { ["batch_first"] = batchFirst, ["steps"] = steps }, [data, own]);
    }

    private static OperatorAttributes Resizing(
        ReadOnlySpan<long> size, Interpolation interpolation, ResizeAlignment alignment) => new()
        {
            ["size"] = size,
            ["interpolation"] = interpolation.ToString().ToLowerInvariant(),
            ["alignment"] = alignment.ToString().ToLowerInvariant(),
        };

    private static NativeTensor<T> Once<T>(
        string name, OperatorAttributes attributes, ReadOnlySpan<AnyTensor?> inputs, NativeTensor<T>? destination)
        where T : unmanaged
    {
        using Dispatch.Resolved op = new(name, attributes);
        return Dispatch.WithOptional(op.Raw, inputs, destination);
    }
}
