using Tenspan.Interop;

namespace Tenspan;

/// <summary>An input or an output of a model, as its file declares it. For an output, that is only a hint.</summary>
/// <param name="Name">What a run knows it by.</param>
/// <param name="ElementType">The type of the elements.</param>
/// <param name="Shape">The extents, with -1 for one that may change; null if even the rank is left open.</param>
public sealed record OnnxPort(string Name, ElementType ElementType, IReadOnlyList<long>? Shape);

/// <summary>An ONNX graph and its weights, which its sessions, on any threads, share.</summary>
public sealed unsafe class OnnxModel : IDisposable
{
    private OnnxModel(nint raw)
    {
        Handle = new(raw);
        Inputs = NativeList<OnnxPort>.Collect(rows => Native.tenspan_list_inputs(Handle, Callbacks.AddPort, rows));
        Outputs = NativeList<OnnxPort>.Collect(rows => Native.tenspan_list_outputs(Handle, Callbacks.AddPort, rows));
        Metadata = NativeText.Collect(rows => Native.tenspan_list_model_metadata(Handle, Callbacks.AddPair, rows))
            .DistinctBy(row => row[0]).ToDictionary(row => row[0], row => row[1]);
    }

    /// <summary>What a run must be given, in the file's order.</summary>
    public IReadOnlyList<OnnxPort> Inputs { get; }

    /// <summary>What a run gives, in the file's order.</summary>
    public IReadOnlyList<OnnxPort> Outputs { get; }

    /// <summary>The file's texts.</summary>
    public IReadOnlyDictionary<string, string> Metadata { get; }

    internal ModelHandle Handle { get; }

    /// <summary>Reads a file, and any external data in its folder.</summary>
    /// <exception cref="IOException">It is malformed, or needs what the library lacks, which is all listed.</exception>
    public static OnnxModel Load(string path, bool optimize = true)
    {
        Native.tenspan_load_model(TensorFile.Existing(path), optimize ? 1 : 0, out nint result).Check();
        return new(result);
    }

    /// <summary>The same from memory, which it does not keep.</summary>
    public static OnnxModel FromBytes(ReadOnlySpan<byte> bytes, bool optimize = true)
    {
        Native.tenspan_model_from_bytes(bytes, bytes.Length, optimize ? 1 : 0, out nint result).Check();
        return new(result);
    }

    /// <summary>The read-only value of an output if that depends on no input, and else null.</summary>
    /// <exception cref="ArgumentException">There is no such output.</exception>
    public AnyTensor? ConstantOutput(string name)
    {
        Native.tenspan_constant_output(Handle, NativeText.Checked(name), out nint result).CheckLookup();
        return result == 0 ? null : AnyTensor.From(result);
    }

    /// <summary>Lets go of the model now. Its sessions keep working. It is optional, and may be repeated.</summary>
    public void Dispose() => Handle.Dispose();

    internal static void AddPort(nint rows, byte* name, ElementType type, long* shape, long rank) =>
        NativeList<OnnxPort>.Add(
            rows, new(NativeText.Read(name), type, rank < 0 ? null : new Span<long>(shape, (int)rank).ToArray()));
}
