namespace Tenspan;

/// <summary>A cheap stand-in for a matrix's inverse, which makes an iterative solver converge sooner.</summary>
public enum Preconditioner
{
    /// <summary>No preconditioner.</summary>
    None,
    /// <summary>Divides by the diagonal.</summary>
    Jacobi,
    /// <summary>A Cholesky factor with only the entries that the matrix has.</summary>
    IncompleteCholesky,
    /// <summary>LU factors with only the entries that the matrix has.</summary>
    IncompleteLu,
}

/// <summary>When an iterative solver stops, and what it does then.</summary>
public sealed record IterativeOptions
{
    /// <summary>It has converged once the residual is at most this fraction of the right-hand side.</summary>
    public double RelativeTolerance { get; init; } = 1e-5;

    /// <summary>It has also converged once the residual is at most this long.</summary>
    public double AbsoluteTolerance { get; init; }

    /// <summary>By default ten times the number of unknowns, and at least 100.</summary>
    public long? MaxIterations { get; init; }

    /// <summary>It is made anew for each call. <see cref="LinearAlgebra.Lsqr"/> takes none.</summary>
    public Preconditioner Preconditioner { get; init; }

    /// <summary>Whether a failure to converge throws <see cref="ConvergenceException"/>.</summary>
    public bool Throws { get; init; } = true;

    internal void AddTo(OperatorAttributes attributes)
    {
        attributes["rtol"] = RelativeTolerance;
        attributes["atol"] = AbsoluteTolerance;
        if (MaxIterations is long limit) attributes["max_iterations"] = limit;
        if (Preconditioner is Preconditioner.None) return;
        attributes["preconditioner"] = Preconditioner switch
        {
            Preconditioner.Jacobi => "jacobi",
            Preconditioner.IncompleteCholesky => "incomplete_cholesky",
            Preconditioner.IncompleteLu => "incomplete_lu",
            _ => Preconditioner.ToString(),
        };
    }
}
