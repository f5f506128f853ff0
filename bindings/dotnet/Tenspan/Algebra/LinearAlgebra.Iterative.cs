namespace Tenspan;

public static unsafe partial class LinearAlgebra
{
    /// <summary>
    /// Solves a symmetric positive definite system by conjugate gradients, in float or double. The matrix is sparse or
    /// dense, and <paramref name="b"/> is a vector.
    /// </summary>
    /// <exception cref="ConvergenceException">It did not converge, and the options let it throw.</exception>
    public static IterativeResult<T> Cg<T>(
        AnyTensor a, NativeTensor<T> b, IterativeOptions? options = null, NativeTensor<T>? guess = null)
        where T : unmanaged => Iterate("Cg", [], options, a, b, guess);

    /// <summary><see cref="Cg"/> for any square matrix, by BiCGSTAB.</summary>
    public static IterativeResult<T> Bicgstab<T>(
        AnyTensor a, NativeTensor<T> b, IterativeOptions? options = null, NativeTensor<T>? guess = null)
        where T : unmanaged => Iterate("Bicgstab", [], options, a, b, guess);

    /// <summary>The same by GMRES, which keeps a vector for each iteration between restarts.</summary>
    public static IterativeResult<T> Gmres<T>(
        AnyTensor a, NativeTensor<T> b, IterativeOptions? options = null, NativeTensor<T>? guess = null,
        long restart = 30)
        where T : unmanaged => Iterate("Gmres", new() { ["restart"] = restart }, options, a, b, guess);

    /// <summary>
    /// The least-squares solution for a matrix of any shape, by LSQR. The square of <paramref name="damp"/> times the
    /// solution's length is added to what it minimises.
    /// </summary>
    public static IterativeResult<T> Lsqr<T>(
        AnyTensor a, NativeTensor<T> b, IterativeOptions? options = null, NativeTensor<T>? guess = null,
        double damp = 0)
        where T : unmanaged => Iterate("Lsqr", new() { ["damp"] = damp }, options, a, b, guess);

    private static IterativeResult<T> Iterate<T>(
        string solver, OperatorAttributes attributes, IterativeOptions? options, AnyTensor a, NativeTensor<T> b,
        NativeTensor<T>? guess)
        where T : unmanaged
    {
        options ??= new();
        options.AddTo(attributes);
        // A native error could not bring the last iterate with it.
        attributes["throws"] = false;
        AnyTensor[] found = Dispatch.All("Linalg" + solver, attributes, guess is null ? [a, b] : [a, b, guess]);
        IterativeResult<T> result = new(
            found[0].As<T>(), TakeScalar<long>(found[1]), TakeScalar<double>(found[2]),
            (StopReason)TakeScalar<int>(found[3]));
        if (result.Converged || !options.Throws) return result;
        throw new ConvergenceException(solver, result.Solution, result.Iterations, result.Residual, result.Reason);
    }

    private static T TakeScalar<T>(AnyTensor result) where T : unmanaged
    {
        using NativeTensor<T> typed = Widened<T>(result);
        return typed.ToScalar();
    }
}
