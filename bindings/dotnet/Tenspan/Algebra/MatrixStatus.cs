namespace Tenspan;

/// <summary>How one matrix of a batch fared.</summary>
public enum MatrixStatus
{
    /// <summary>Its result is good.</summary>
    Ok,
    /// <summary>It is singular to working precision.</summary>
    Singular,
    /// <summary>It is not positive definite.</summary>
    NotPositiveDefinite,
    /// <summary>It holds a NaN or an infinity.</summary>
    NotFinite,
    /// <summary>An iteration did not converge.</summary>
    NoConvergence,
}

/// <summary>What <see cref="LinearAlgebra.TrySolve"/> and its kin give.</summary>
/// <param name="Result">The results, which are NaN for a matrix that failed.</param>
/// <param name="Statuses">One for each matrix, in row-major order.</param>
public sealed record MatrixAttempt<T>(NativeTensor<T> Result, IReadOnlyList<MatrixStatus> Statuses) where T : unmanaged;

/// <summary>A matrix is singular, not positive definite or not finite.</summary>
/// <param name="message">What is wrong, and where the matrix is in its batch.</param>
public class LinearAlgebraException(string message) : ArithmeticException(message);
