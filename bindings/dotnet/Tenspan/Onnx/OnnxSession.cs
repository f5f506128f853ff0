using Tenspan.Interop;

namespace Tenspan;

/// <summary>The time that one node took, together with any that were fused into it.</summary>
/// <param name="Name">The node's name, or else that of its first output.</param>
/// <param name="Type">Its operator.</param>
/// <param name="Seconds">Over all runs.</param>
public sealed record OnnxNodeProfile(string Name, string Type, double Seconds);

/// <summary>The settings of an <see cref="OnnxSession"/>.</summary>
public sealed class OnnxSessionOptions
{
    /// <summary>Whether to time each node.</summary>
    public bool Profile { get; init; }

    /// <summary>Where the model runs.</summary>
    public TensorDevice Device { get; init; }

    /// <summary>Whether new outputs stay on a CUDA device, and are not copied to the CPU.</summary>
    public bool OutputsOnDevice { get; init; }

    /// <summary>The most bytes that the tensors of one run may take at once; null for 32 GiB.</summary>
    public long? MemoryLimit { get; init; }
}

/// <summary>Runs a model, on the CPU or on a CUDA device. Any threads may use it at once.</summary>
public sealed unsafe class OnnxSession : IDisposable
{
    /// <summary>A session on the CPU, which times each node if <paramref name="profile"/> is set.</summary>
    public OnnxSession(OnnxModel model, bool profile = false) : this(model, new OnnxSessionOptions { Profile = profile })
    {
    }

    /// <summary>A session with the given settings.</summary>
    /// <exception cref="DeviceException">There is no such device.</exception>
    public OnnxSession(OnnxModel model, OnnxSessionOptions options)
    {
        ArgumentNullException.ThrowIfNull(model);
        ArgumentNullException.ThrowIfNull(options);
        if (options.MemoryLimit is { } limit) ArgumentOutOfRangeException.ThrowIfNegativeOrZero(limit, nameof(options));
        options.Device.RequireExists();
        SessionSettings settings = new(
            options.Profile ? 1 : 0, options.Device.IsCuda ? 1 : 0, options.Device.Index, options.OutputsOnDevice ? 1 : 0,
            options.MemoryLimit ?? 0);
        Native.tenspan_create_session_with(model.Handle, settings, out nint result).Check();
        Handle = new(result);
        Outputs = model.Outputs;
    }

    internal SessionHandle Handle { get; }

    internal IReadOnlyList<OnnxPort> Outputs { get; }

    /// <summary>
    /// Gives every output as a new tensor. The inputs are not kept. If any is a variable, the run is recorded, and a
    /// name may then also be that of a weight.
    /// </summary>
    /// <exception cref="ArgumentException">An input is missing, is unknown or does not fit.</exception>
    /// <exception cref="InsufficientMemoryException">The run needs more than its limit.</exception>
    /// <exception cref="OperationCanceledException">The token was cancelled.</exception>
    public OnnxResults Run<TTensor>(IReadOnlyDictionary<string, TTensor> inputs, CancellationToken cancellationToken = default)
        where TTensor : AnyTensor
    {
        using var given = NamedArguments.Of(inputs);
        using CancellationFlag flag = new(cancellationToken);
        flag.Check(Native.tenspan_run_session_unless(Handle, given.Names, given.Tensors, given.Count, flag.Raw, out TensorList list));
        return new(Outputs, list);
    }

    /// <summary>
    /// Writes the named outputs over given tensors. They are written last, so a recurrent state may be both an input
    /// and a destination, and a run that throws leaves them as they were. Calls that carry a state in that way take turns.
    /// Given two of <see cref="Dictionary{TKey, TValue}"/>, a warm call makes no garbage.
    /// </summary>
    public void RunInto<TInput, TOutput>(
        IReadOnlyDictionary<string, TInput> inputs, IReadOnlyDictionary<string, TOutput> destinations,
        CancellationToken cancellationToken = default)
        where TInput : AnyTensor
        where TOutput : AnyTensor
    {
        using NamedArguments given = NamedArguments.Of(inputs), written = NamedArguments.Of(destinations);
        using CancellationFlag flag = new(cancellationToken);
        flag.Check(Native.tenspan_run_session_into_unless(
            Handle, given.Names, given.Tensors, given.Count, written.Names, written.Tensors, written.Count, flag.Raw));
    }

    /// <summary>The weights that it now runs with, read-only. Some may be integers.</summary>
    public Dictionary<string, AnyTensor> GetWeights()
    {
        List<string[]> names = NativeText.Collect(rows => Native.tenspan_list_weights(Handle, Callbacks.AddPair, rows));
        Native.tenspan_session_weights(Handle, out TensorList list).Check();
        return names.Select(row => row[0]).Zip(AnyTensor.From(list)).ToDictionary();
    }

    /// <summary>Takes copies of some new weights, for this session alone.</summary>
    /// <exception cref="ArgumentException">One is unknown or does not fit. Nothing has then changed.</exception>
    public void SetWeights<TTensor>(IReadOnlyDictionary<string, TTensor> weights) where TTensor : AnyTensor
    {
        (string[] names, TTensor[] values) = TensorFile.Unzip(weights);
        using BorrowedTensors given = new(values);
        Native.tenspan_set_session_weights(Handle, names, given.Raw, names.Length).CheckLookup();
    }

    /// <summary>Starts the random nodes anew.</summary>
    public void Seed(ulong seed) => Native.tenspan_seed_session(Handle, seed).Check();

    /// <summary>The nodes that ran a kernel since the last call of this, the slowest first.</summary>
    public IReadOnlyList<OnnxNodeProfile> TakeProfile() =>
        NativeList<OnnxNodeProfile>.Collect(rows => Native.tenspan_take_profile(Handle, Callbacks.AddNode, rows));

    /// <summary>Lets go of the session and its buffers now. It is optional, and may be repeated.</summary>
    public void Dispose() => Handle.Dispose();

    internal static void AddNode(nint rows, byte* name, byte* type, double seconds) =>
        NativeList<OnnxNodeProfile>.Add(rows, new(NativeText.Read(name), NativeText.Read(type), seconds));
}
