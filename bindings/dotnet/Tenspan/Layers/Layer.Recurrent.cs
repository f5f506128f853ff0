namespace Tenspan;

/// <summary>The weights of one direction of a recurrent layer.</summary>
/// <param name="Input"><c>[gates * units, width]</c>.</param>
/// <param name="Recurrent"><c>[gates * units, units]</c>.</param>
/// <param name="Bias"><c>[gates * units]</c>.</param>
/// <param name="RecurrentBias">The same. Only in a GRU does it differ from adding it to the other.</param>
public sealed record RecurrentWeights<T>(
    NativeTensor<T> Input, NativeTensor<T> Recurrent, NativeTensor<T>? Bias = null,
    NativeTensor<T>? RecurrentBias = null)
    where T : unmanaged
{
    internal NativeTensor<T>?[] Parts => [Input, Recurrent, Bias, RecurrentBias];
}

/// <summary>What a recurrent layer carries from one call to the next: <c>[directions, batch, units]</c>.</summary>
/// <param name="Hidden">The last output.</param>
/// <param name="Cell">An LSTM's memory.</param>
public sealed record RecurrentState<T>(NativeTensor<T> Hidden, NativeTensor<T>? Cell = null) where T : unmanaged;

/// <summary>The settings of a recurrent layer.</summary>
public sealed record RecurrentOptions
{
    /// <summary>Whether sequences are <c>[batch, steps, width]</c>, and not <c>[steps, batch, width]</c>.</summary>
    public bool BatchFirst { get; init; }

    /// <summary>Whether a layer of one direction runs from the last step to the first.</summary>
    public bool Reverse { get; init; }

    /// <summary>Whether a plain layer applies <c>relu</c> in place of <c>tanh</c>.</summary>
    public bool Relu { get; init; }

    /// <summary>Whether a GRU's reset gate scales the state before its product, as ONNX's does by default.</summary>
    public bool ResetFirst { get; init; }
}

public static partial class Layer
{
    /// <summary>A long short-term memory, which is bidirectional if it has backward weights.</summary>
    public static RecurrentLayer<T> Lstm<T>(
        RecurrentWeights<T> weights, RecurrentWeights<T>? backward = null, RecurrentOptions? options = null)
        where T : unmanaged => Recurrent("LSTM", weights, backward, options ?? new());

    /// <summary>A gated recurrent unit, likewise.</summary>
    public static RecurrentLayer<T> Gru<T>(
        RecurrentWeights<T> weights, RecurrentWeights<T>? backward = null, RecurrentOptions? options = null)
        where T : unmanaged => Recurrent("GRU", weights, backward, options ?? new());

    /// <summary>A plain recurrent layer, likewise.</summary>
    public static RecurrentLayer<T> Rnn<T>(
        RecurrentWeights<T> weights, RecurrentWeights<T>? backward = null, RecurrentOptions? options = null)
        where T : unmanaged => Recurrent("RNN", weights, backward, options ?? new());

    private static RecurrentLayer<T> Recurrent<T>(
        string name, RecurrentWeights<T> weights, RecurrentWeights<T>? backward, RecurrentOptions options)
        where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(weights);
        OperatorAttributes attributes = new() { ["batch_first"] = options.BatchFirst, ["reverse"] = options.Reverse };
        if (options.Relu) attributes["relu"] = true;
        if (options.ResetFirst) attributes["reset_first"] = true;
        bool hasCell = name == "LSTM";
        NativeTensor<T>?[] all = [.. weights.Parts, .. backward?.Parts ?? []];
        return new(new(name, attributes, hasCell ? 4 : 3, all, StackDirections), hasCell);
    }

    /// <summary>From the four weights of each direction in turn, four with an axis of directions.</summary>
    private static AnyTensor?[] StackDirections<T>(NativeTensor<T>?[] weights) where T : unmanaged
    {
        NativeTensor<T>?[][] directions = [.. weights.Chunk(4)];
        NativeTensor<T> Stacked(int part, NativeTensor<T>? missing = null) =>
            NativeTensor.Stack<T>([.. directions.Select(own => (own[part] ?? missing)!)]);

        NativeTensor<T> input = Stacked(0);
        NativeTensor<T> zeros = NativeTensor.Zeros<T>(input.Shape[1..Math.Min(2, input.Rank)], input.Device);
        return [input, Stacked(1), Stacked(2, zeros), Stacked(3, zeros)];
    }
}

/// <summary>An LSTM, a GRU or a plain recurrent layer. The static class <see cref="Layer"/> makes one.</summary>
public sealed class RecurrentLayer<T> : IDisposable where T : unmanaged
{
    private readonly WeightedOperator<T> resolved;
    private readonly bool hasCell;

    internal RecurrentLayer(WeightedOperator<T> resolved, bool hasCell) =>
        (this.resolved, this.hasCell) = (resolved, hasCell);

    /// <summary>Gives the hidden state after each step, forward units first, and the state after the last.</summary>
    /// <param name="input">A batch of sequences.</param>
    /// <param name="state">What to start from, which stays as it is; by default zeros.</param>
    /// <param name="lengths">Each sequence's steps, past which its outputs are zero; by default all.</param>
    public (NativeTensor<T> Outputs, RecurrentState<T> State) Run(
        NativeTensor<T> input, RecurrentState<T>? state = null, ReadOnlySpan<long> lengths = default)
    {
        if (!hasCell && state?.Cell is not null) throw new ArgumentException("Only an LSTM has a cell.", nameof(state));
        using NativeTensor<long>? steps = lengths.IsEmpty ? null : NativeTensor.Create(lengths);
        AnyTensor[] results =
            resolved.Run(hasCell ? [input, state?.Hidden, state?.Cell, steps] : [input, state?.Hidden, steps]);
        return (results[0].As<T>(), new(results[1].As<T>(), hasCell ? results[2].As<T>() : null));
    }

    /// <summary>Lets go of the weights now. It is optional, and may be repeated.</summary>
    public void Dispose() => resolved.Dispose();
}
