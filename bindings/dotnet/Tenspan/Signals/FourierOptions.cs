namespace Tenspan;

/// <summary>Which direction of a transform divides by the length.</summary>
public enum FourierNorm
{
    /// <summary>The inverse does.</summary>
    Backward,
    /// <summary>Both divide by its square root, so that a transform keeps the sum of squares.</summary>
    Ortho,
    /// <summary>The forward transform does.</summary>
    Forward,
}

/// <summary>The settings of a Fourier transform.</summary>
public sealed record FourierOptions
{
    /// <summary>The axes to transform: by default the last, and all of them if the list is empty.</summary>
    public IReadOnlyList<long> Axes { get; init; } = [-1];

    /// <summary>The signal's length along each of those, to which the input is cut or padded with zeros.</summary>
    public IReadOnlyList<long> Shape { get; init; } = [];

    /// <summary>Which direction divides by the size.</summary>
    public FourierNorm Norm { get; init; }

    internal OperatorAttributes Attributes =>
        new() { ["axes"] = Axes.ToArray(), ["shape"] = Shape.ToArray(), ["norm"] = Fourier.NameOf(Norm) };
}

/// <summary>The settings of a cosine transform.</summary>
public sealed record CosineOptions
{
    /// <summary>2 or 3.</summary>
    public long Type { get; init; } = 2;

    /// <summary>The length to which the input is cut or padded with zeros.</summary>
    public long? Length { get; init; }

    /// <summary>The axis to transform.</summary>
    public long Axis { get; init; } = -1;

    /// <summary>Which direction divides by twice the length.</summary>
    public FourierNorm Norm { get; init; }

    internal OperatorAttributes ToAttributes()
    {
        OperatorAttributes attributes = new() { ["type"] = Type, ["axis"] = Axis, ["norm"] = Fourier.NameOf(Norm) };
        if (Length is { } length) attributes["length"] = length;
        return attributes;
    }
}

/// <summary>The settings of a short-time transform. Give its inverse the same.</summary>
public sealed record ShortTimeOptions
{
    /// <summary>Samples per unit of time.</summary>
    public double Rate { get; init; } = 1;

    /// <summary>The samples in a segment: by default the window's, or 256.</summary>
    public long? Segment { get; init; }

    /// <summary>The samples that neighbouring segments share: by default half.</summary>
    public long? Overlap { get; init; }

    /// <summary>The length to which a segment is padded with zeros.</summary>
    public long? Length { get; init; }

    /// <summary>Whether the first segment is centred on the first sample. If not, it starts there.</summary>
    public bool Centered { get; init; } = true;

    internal OperatorAttributes ToAttributes()
    {
        OperatorAttributes attributes = new() { ["centered"] = Centered };
        if (Segment is { } segment) attributes["segment"] = segment;
        if (Overlap is { } overlap) attributes["overlap"] = overlap;
        if (Length is { } length) attributes["length"] = length;
        return attributes;
    }
}
