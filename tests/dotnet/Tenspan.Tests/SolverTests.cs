using static Tenspan.LinearAlgebra;

namespace Tenspan.Tests;

public sealed class SolverTests : LeakChecked
{
    private const int Size = 12;

    [Theory]
    [InlineData(TensorLayout.Csr, Preconditioner.None)]
    [InlineData(TensorLayout.Csc, Preconditioner.Jacobi)]
    [InlineData(TensorLayout.Coo, Preconditioner.IncompleteCholesky)]
    [InlineData(TensorLayout.Dense, Preconditioner.IncompleteLu)]
    public void IterativeSolversFindTheSolution(TensorLayout layout, Preconditioner preconditioner)
    {
        NativeTensor<double> dense = Chain(), x = Ramp(), b = MatMul(dense, x);
        AnyTensor a = layout == TensorLayout.Dense ? dense : dense.ToSparse(layout);
        IterativeOptions plain = new() { RelativeTolerance = 1e-13 };
        IterativeOptions options = plain with { Preconditioner = preconditioner };
        IterativeResult<double>[] results =
            [Cg(a, b, options), Bicgstab(a, b, options), Gmres(a, b, options, restart: 5), Lsqr(a, b, plain)];
        foreach (IterativeResult<double> result in results)
        {
            Assert.True(result.Converged && result.Iterations > 0 && result.Residual < 1e-10);
            Near(x.ToArray(), result.Solution.ToArray(), 1e-10);
        }
        Assert.Equal(0, Cg(a, b, guess: x).Iterations);
    }

    [Fact]
    public void AFailureToConvergeThrowsUnlessAskedNotTo()
    {
        SparseTensor<double> a = Chain().ToSparse();
        IterativeOptions brief = new() { MaxIterations = 2 };
        ConvergenceException error = Assert.Throws<ConvergenceException>(() => Cg(a, Ramp(), brief));
        IterativeResult<double> result = Cg(a, Ramp(), brief with { Throws = false });
        Assert.Equal((2, StopReason.IterationLimit, result.Residual), (error.Iterations, error.Reason, error.Residual));
        Assert.Equal(result.Solution.ToArray(), error.Iterate.As<double>().ToArray());
        Assert.False(result.Converged);
        Assert.Throws<ArgumentException>(() => Cg(a, Zeros<double>([Size + 1])));
    }

    [Fact]
    public void FactorsSolveOftenAndCanBeReplaced()
    {
        SparseTensor<double> a = Chain().ToSparse();
        NativeTensor<double> x = Ramp(), b = MatMul(a, x);
        using SparseFactorization<double> lu = SparseFactorization.Lu(a), cholesky = SparseFactorization.Cholesky(a);
        Near(x.ToArray(), lu.Solve(b).ToArray());
        Near(x.ToArray(), cholesky.Solve(b, Zeros<double>([Size])).ToArray());
        Assert.InRange(cholesky.StoredLength, (2 * Size) - 1, 3 * Size);
        cholesky.Refactor(a * 2);
        Assert.Throws<LinearAlgebraException>(() => cholesky.Refactor(-a));
        Near((x / 2).ToArray(), cholesky.Solve(b).ToArray());
        Assert.Throws<LinearAlgebraException>(() => SparseFactorization.Lu(a * 0));
    }

    [Fact]
    public void AFewValuesAgreeWithAllOfThem()
    {
        SparseTensor<double> a = Chain().ToSparse();
        double[] all = EighValues(Chain()).ToArray();
        (NativeTensor<double> values, NativeTensor<double> vectors) = Eigsh(a, 3, SpectrumEnd.Smallest);
        Near(all.AsSpan(..3), values.ToArray());
        Near((vectors * values).ToArray(), MatMul(a, vectors).ToArray());
        Near(all.AsSpan(5..7), Eigsh(a, 2, sigma: 3).Values.ToArray());
        Near([all[^1], all[^2]], Svds(a, 2, new() { BasisSize = 8 }).S.ToArray());
        Assert.Throws<ArgumentException>(() => Eigsh(a, Size + 1));
    }

    private static NativeTensor<double> Ramp() => Create(Enumerable.Range(1, Size).Select(Convert.ToDouble).ToArray());

    private static NativeTensor<double> Chain()
    {
        double[] elements = new double[Size * Size];
        for (int row = 0; row < Size; row++)
        {
            elements[row * (Size + 1)] = 3;
            if (row > 0) elements[(row * (Size + 1)) - 1] = elements[(row * (Size + 1)) - Size] = -1;
        }
        return Create(elements).Reshape([Size, Size]);
    }
}
