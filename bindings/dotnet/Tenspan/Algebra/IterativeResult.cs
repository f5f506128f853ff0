namespace Tenspan;

/// <summary>Why an iterative solver stopped.</summary>
public enum StopReason
{
    /// <summary>The solution meets the tolerance.</summary>
    Converged,
    /// <summary>It made the most iterations that it may.</summary>
    IterationLimit,
    /// <summary>The residual no longer falls: the tolerance is too fine, or the method does not suit.</summary>
    Stalled,
    /// <summary>The matrix or the preconditioner is not positive definite, and must be.</summary>
    NotPositiveDefinite,
    /// <summary>It met a NaN or an infinity.</summary>
    NotFinite,
}

/// <summary>What an iterative solver gives.</summary>
/// <param name="Solution">The last iterate.</param>
/// <param name="Iterations">The iterations that it made.</param>
/// <param name="Residual">The length of b - A x.</param>
/// <param name="Reason">Why it stopped.</param>
public sealed record IterativeResult<T>(NativeTensor<T> Solution, long Iterations, double Residual, StopReason Reason)
    where T : unmanaged
{
    /// <summary>Whether the solution meets the tolerance.</summary>
    public bool Converged => Reason == StopReason.Converged;
}

/// <summary>An iterative solver gave up before it had converged.</summary>
public sealed class ConvergenceException : LinearAlgebraException
{
    internal ConvergenceException(string solver, AnyTensor iterate, long iterations, double residual, StopReason reason)
        : base(FormattableString.Invariant(
            $"{solver}: did not converge ({reason}); after {iterations} iterations the residual is {residual}")) =>
        (Iterate, Iterations, Residual, Reason) = (iterate, iterations, residual, reason);

    /// <summary>The last iterate. Like any new tensor, it belongs to the scope that was open.</summary>
    public AnyTensor Iterate { get; }

    /// <summary>The iterations that it made.</summary>
    public long Iterations { get; }

    /// <summary>The length of the last iterate's residual.</summary>
    public double Residual { get; }

    /// <summary>Why it stopped.</summary>
    public StopReason Reason { get; }
}
