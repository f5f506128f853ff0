namespace Tenspan;

/// <summary>The eigenvalues that <see cref="LinearAlgebra.Eigsh"/> looks for.</summary>
public enum SpectrumEnd
{
    /// <summary>The farthest from zero.</summary>
    LargestMagnitude,
    /// <summary>The most positive.</summary>
    Largest,
    /// <summary>The most negative.</summary>
    Smallest,
}

/// <summary>How hard <see cref="LinearAlgebra.Eigsh"/> and <see cref="LinearAlgebra.Svds"/> work.</summary>
public sealed record LanczosOptions
{
    /// <summary>The residual of each pair, as a fraction of its value. Zero is as small as rounding allows.</summary>
    public double RelativeTolerance { get; init; }

    /// <summary>About the most products. By default a hundred for each row, and at least 10,000.</summary>
    public long? MaxIterations { get; init; }

    /// <summary>The vectors between restarts. By default 24 more than twice the number of values.</summary>
    public long? BasisSize { get; init; }
}

public static unsafe partial class LinearAlgebra
{
    /// <summary>
    /// A few rising eigenvalues of a sparse symmetric matrix on the host, and a column of unit length for each. Given
    /// <paramref name="sigma"/>, they are the nearest to it.
    /// </summary>
    /// <exception cref="LinearAlgebraException">It did not converge, or the matrix is not finite.</exception>
    public static (NativeTensor<T> Values, NativeTensor<T> Vectors) Eigsh<T>(
        SparseTensor<T> a, long count, SpectrumEnd which = SpectrumEnd.LargestMagnitude, double? sigma = null,
        LanczosOptions? options = null)
        where T : unmanaged
    {
        OperatorAttributes attributes = Lanczos(count, options ?? new());
        attributes["which"] =
            which is SpectrumEnd.LargestMagnitude ? "largest_magnitude" : which.ToString().ToLowerInvariant();
        if (sigma is double shift) attributes["sigma"] = shift;
        AnyTensor[] found = Dispatch.All("LinalgEigsh", attributes, [a]);
        return (found[0].As<T>(), found[1].As<T>());
    }

    /// <summary>The largest singular values of a sparse matrix on the host, falling, and their vectors.</summary>
    /// <exception cref="LinearAlgebraException">It did not converge, or the matrix is not finite.</exception>
    public static (NativeTensor<T> U, NativeTensor<T> S, NativeTensor<T> Vh) Svds<T>(
        SparseTensor<T> a, long count, LanczosOptions? options = null)
        where T : unmanaged
    {
        AnyTensor[] found = Dispatch.All("LinalgSvds", Lanczos(count, options ?? new()), [a]);
        return (found[0].As<T>(), found[1].As<T>(), found[2].As<T>());
    }

    private static OperatorAttributes Lanczos(long count, LanczosOptions options)
    {
        OperatorAttributes attributes = new() { ["count"] = count, ["rtol"] = options.RelativeTolerance };
        if (options.MaxIterations is long limit) attributes["max_iterations"] = limit;
        if (options.BasisSize is long size) attributes["basis_size"] = size;
        return attributes;
    }
}
