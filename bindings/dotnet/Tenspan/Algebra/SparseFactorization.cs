namespace Tenspan;

/// <summary>
/// Factors a sparse matrix once, on the host, to solve with often. Each throws <see cref="LinearAlgebraException"/> for
/// a matrix that is singular to working precision, or not finite.
/// </summary>
public static class SparseFactorization
{
    /// <summary>For any square matrix.</summary>
    public static SparseFactorization<T> Lu<T>(SparseTensor<T> a) where T : unmanaged => new("lu", a);

    /// <summary>For a positive definite matrix, which holds either one triangle or both. It is much faster.</summary>
    public static SparseFactorization<T> Cholesky<T>(SparseTensor<T> a) where T : unmanaged => new("cholesky", a);
}

/// <summary>
/// The factors of a sparse matrix, which the static class <see cref="SparseFactorization"/> makes. Any threads may
/// share them.
/// </summary>
public sealed class SparseFactorization<T> : IDisposable where T : unmanaged
{
    private readonly TensorOperator resolved;

    internal SparseFactorization(string method, SparseTensor<T> a)
    {
        resolved = Operators.Resolve(
            "LinalgSparseSolve", new() { ["method"] = method, ["keep_factors"] = true, ["reuse_analysis"] = true });
        try
        {
            Refactor(a);
        }
        catch
        {
            resolved.Dispose();
            throw;
        }
    }

    /// <summary>The number of entries in the factors.</summary>
    public long StoredLength { get; private set; }

    /// <summary>
    /// Replaces the factors with those of another matrix, or throws and keeps them. Cholesky's method reuses its
    /// analysis, so the matrix must have its entries where the first one had them.
    /// </summary>
    public void Refactor(SparseTensor<T> a)
    {
        ArgumentNullException.ThrowIfNull(a);
        using TensorScope scope = new();
        NativeTensor<T> noSides = NativeTensor.Uninitialized<T>([a.Shape[0], 0], a.Device);
        StoredLength = resolved.Run(noSides, a)[1].As<long>().ToScalar();
    }

    /// <summary>Gives a new solution, or writes it into the destination and returns that.</summary>
    public NativeTensor<T> Solve(NativeTensor<T> b, NativeTensor<T>? destination = null) =>
        resolved.Apply([b], destination);

    /// <summary>Lets go of the factors now. It is optional, and may be repeated.</summary>
    public void Dispose() => resolved.Dispose();
}
