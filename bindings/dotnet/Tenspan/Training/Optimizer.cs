using System.Diagnostics.CodeAnalysis;

namespace Tenspan;

/// <summary>Makes optimizers.</summary>
public static class Optimizer
{
    /// <summary>
    /// One that shares a tensor of float weights, and updates them by the method that the options are for.
    /// </summary>
    public static Optimizer<T> Create<T>(NativeTensor<T> weights, OptimizerOptions options) where T : unmanaged =>
        new(weights, options);
}

/// <summary>Updates one tensor of weights in place. Calls from several threads take turns.</summary>
public sealed partial class Optimizer<T> : IDisposable where T : unmanaged
{
    private readonly Lock gate = new();
    private readonly NativeTensor<T> weights;
    private readonly NativeTensor<T> variable;
    private readonly AnyTensor?[] state;
    private readonly string method;
    private OptimizerOptions options;
    private OperatorAttributes attributes;

    internal Optimizer(NativeTensor<T> weights, OptimizerOptions options)
    {
        ArgumentNullException.ThrowIfNull(weights);
        ArgumentNullException.ThrowIfNull(options);
        using TensorScope scope = new();
        (this.weights, variable) = (weights.Detach(), weights.Alias());
        (method, state) = (options.Name, new AnyTensor?[options.StateNames.Length]);
        Adopt(options.ChangedBy(options), Prepared(options, state));
        TensorScope.Detach(this.weights);
        TensorScope.Detach(variable);
    }

    /// <summary>The number of steps so far.</summary>
    public long Steps { get; private set; }

    /// <summary>
    /// The settings for later steps. Setting it changes those that the value names, as in
    /// <c>new SgdOptions { Rate = 0.05 }</c>, and the others keep their values. The method must stay the same.
    /// </summary>
    public OptimizerOptions Options
    {
        get => options;
        set
        {
            ArgumentNullException.ThrowIfNull(value);
            if (value.Name != options.Name)
            {
                throw new ArgumentException($"The optimizer is {options.Name}, not {value.Name}.", nameof(value));
            }

            lock (gate)
            {
                using TensorScope scope = new();
                OptimizerOptions wanted = options.ChangedBy(value);
                AnyTensor?[] parts = Prepared(wanted, state);
                if (wanted is FtrlOptions && wanted != options) parts[^1] ??= LastWeights();
                Adopt(wanted, parts);
            }
        }
    }

    private ElementType StateType => weights.ElementType == ElementType.Double ? ElementType.Double : ElementType.Single;

    /// <summary>Updates every weight.</summary>
    public void Step(NativeTensor<T> gradient) => Step("", gradient);

    /// <summary>Updates only the rows of a row-sparse gradient. No other moves, by momentum or decay either.</summary>
    public void Step(SparseTensor<T> gradient) => Step("Sparse", gradient);

    /// <summary>
    /// Steps by the gradient, dense or sparse, of the variable that it was made for. Where there is none, it does nothing.
    /// </summary>
    public void Step(Gradients gradients)
    {
        ArgumentNullException.ThrowIfNull(gradients);
        using AnyTensor? found = gradients.Find(variable);
        if (found is not null) Step(found.Layout == TensorLayout.Dense ? "" : "Sparse", found);
    }

    /// <summary>Lets go of the weights and the state now. It is optional, and may be repeated.</summary>
    public void Dispose()
    {
        lock (gate)
        {
            weights.Dispose();
            variable.Dispose();
            foreach (AnyTensor? part in state) part?.Dispose();
        }
    }

    private void Step(string kind, AnyTensor gradient)
    {
        ArgumentNullException.ThrowIfNull(gradient);
        lock (gate)
        {
            using TensorScope scope = new();
            _ = Run(kind, attributes, weights, gradient, state);
            Steps++;
        }
    }

    /// <summary>Checks the options, and adds the state that they need, by a step that names no row.</summary>
    private AnyTensor?[] Prepared(OptimizerOptions wanted, AnyTensor?[] parts)
    {
        long[] shape = weights.Rank > 0 ? weights.Shape.ToArray() : [1];
        SparseTensor<T> nothing = Dispatch.Sparse<T>(
            "GatherGradient",
            new() { ["shape"] = shape },
            [NativeTensor.Zeros<long>([0], weights.Device), NativeTensor.Zeros<T>([0, .. shape[1..]], weights.Device)]);
        AnyTensor?[] given = Array.ConvertAll(parts, part => part is null ? null : Reshaped(part, shape));
        AnyTensor[] outputs = Run("Sparse", wanted.ToAttributes(), weights.View(shape), nothing, given);
        AnyTensor?[] all = [.. parts];
        for (int part = 0; part < wanted.NeededStates; part++) all[part] ??= Reshaped(outputs[1 + part], weights.Shape);
        return all;
    }

    [MemberNotNull(nameof(options), nameof(attributes))]
    private void Adopt(OptimizerOptions wanted, AnyTensor?[] parts)
    {
        (options, attributes) = (wanted, wanted.ToAttributes());
        for (int part = 0; part < state.Length; part++)
        {
            if (ReferenceEquals(parts[part], state[part])) continue;
            state[part]?.Dispose();
            state[part] = parts[part] is { } made ? TensorScope.Detach(made) : null;
        }
    }

    /// <summary>
    /// Under new options, FTRL's formula no longer tells which weights were edited, so it needs a copy of them. A step
    /// that moves nothing first takes in the edits so far.
    /// </summary>
    private AnyTensor LastWeights()
    {
        _ = Run("", attributes, weights, NativeTensor.Zeros<T>(weights.Shape, weights.Device), state);
        return AsState(weights);
    }

    private AnyTensor AsState(AnyTensor values) =>
        CopyOn(weights.Device, Operators.Call("Cast", [values], new() { ["to"] = StateType })[0]);

    private AnyTensor[] Run(
        string kind, OperatorAttributes settings, AnyTensor target, AnyTensor gradient, AnyTensor?[] parts)
    {
        AnyTensor?[] inputs = [target, gradient, .. parts];
        if (method == "Adam" && parts[0] is not null) inputs = [.. inputs, NativeTensor.Scalar(Steps)];
        return Operators.Call(kind + method, inputs, settings);
    }

    private static AnyTensor Reshaped(AnyTensor tensor, ReadOnlySpan<long> shape) =>
        Operators.Call("Reshape", [tensor], new() { ["shape"] = shape })[0];
}
