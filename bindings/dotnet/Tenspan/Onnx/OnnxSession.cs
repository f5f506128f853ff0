using System.Runtime.InteropServices;
using Tenspan.Interop;

namespace Tenspan;

/// <summary>The time that one node took, together with any that were fused into it.</summary>
/// <param name="Name">The node's name, or else that of its first output.</param>
/// <param name="Type">Its operator.</param>
/// <param name="Seconds">Over all runs.</param>
public sealed record OnnxNodeProfile(string Name, string Type, double Seconds);

/// <summary>Runs a model on the CPU. Calls take turns, so give each thread a session of its own.</summary>
public sealed unsafe class OnnxSession : IDisposable
{
    private readonly SessionHandle handle;
    private readonly IReadOnlyList<OnnxPort> outputs;

    /// <summary>A session, which times each node if <paramref name="profile"/> is set.</summary>
    public OnnxSession(OnnxModel model, bool profile = false)
    {
        ArgumentNullException.ThrowIfNull(model);
        Native.tenspan_create_session(model.Handle, profile ? 1 : 0, out nint result).Check();
        handle = new(result);
        outputs = model.Outputs;
    }

    /// <summary>
    /// Gives every output as a new tensor. The inputs are neither copied nor kept. If any is a variable, the run is
    /// recorded, and a name may then also be that of a weight.
    /// </summary>
    /// <exception cref="ArgumentException">An input is missing, is unknown or does not fit.</exception>
    public Dictionary<string, AnyTensor> Run<TTensor>(IReadOnlyDictionary<string, TTensor> inputs)
        where TTensor : AnyTensor
    {
        (string[] names, TTensor[] values) = TensorFile.Unzip(inputs);
        using BorrowedTensors given = new(values);
        Native.tenspan_run_session(handle, names, given.Raw, names.Length, out TensorList list).CheckLookup();
        Dictionary<string, AnyTensor> results = [];
        foreach ((OnnxPort port, AnyTensor result) in outputs.Zip(AnyTensor.From(list))) results[port.Name] = result;
        return results;
    }

    /// <summary>
    /// Writes the named outputs over given tensors. They are written last, so a recurrent state may be both an input
    /// and a destination, and a run that throws leaves them as they were.
    /// </summary>
    public void RunInto<TInput, TOutput>(
        IReadOnlyDictionary<string, TInput> inputs, IReadOnlyDictionary<string, TOutput> destinations)
        where TInput : AnyTensor
        where TOutput : AnyTensor
    {
        (string[] names, TInput[] values) = TensorFile.Unzip(inputs);
        (string[] outputNames, TOutput[] targets) = TensorFile.Unzip(destinations);
        using BorrowedTensors given = new(values), written = new(targets);
        Native.tenspan_run_session_into(
            handle, names, given.Raw, names.Length, outputNames, written.Raw, outputNames.Length).CheckLookup();
    }

    /// <summary>The weights that it now runs with, read-only. Some may be integers.</summary>
    public Dictionary<string, AnyTensor> GetWeights()
    {
        List<string[]> names = NativeText.Collect(rows => Native.tenspan_list_weights(handle, &NativeText.AddPair, rows));
        Native.tenspan_session_weights(handle, out TensorList list).Check();
        return names.Select(row => row[0]).Zip(AnyTensor.From(list)).ToDictionary();
    }

    /// <summary>Takes copies of some new weights, for this session alone.</summary>
    /// <exception cref="ArgumentException">One is unknown or does not fit. Nothing has then changed.</exception>
    public void SetWeights<TTensor>(IReadOnlyDictionary<string, TTensor> weights) where TTensor : AnyTensor
    {
        (string[] names, TTensor[] values) = TensorFile.Unzip(weights);
        using BorrowedTensors given = new(values);
        Native.tenspan_set_session_weights(handle, names, given.Raw, names.Length).CheckLookup();
    }

    /// <summary>Starts the random nodes anew.</summary>
    public void Seed(ulong seed) => Native.tenspan_seed_session(handle, seed).Check();

    /// <summary>The nodes that ran a kernel since the last call of this, the slowest first.</summary>
    public IReadOnlyList<OnnxNodeProfile> TakeProfile() =>
        NativeList<OnnxNodeProfile>.Collect(rows => Native.tenspan_take_profile(handle, &AddNode, rows));

    /// <summary>Lets go of the session and its buffers now. It is optional, and may be repeated.</summary>
    public void Dispose() => handle.Dispose();

    [UnmanagedCallersOnly]
    private static void AddNode(nint rows, byte* name, byte* type, double seconds) =>
        NativeList<OnnxNodeProfile>.Add(rows, new(NativeText.Read(name), NativeText.Read(type), seconds));
}
