using Tenspan.Interop;

namespace Tenspan;

/// <summary>An open .npz or safetensors file, whose members any threads may read one at a time.</summary>
public sealed unsafe class TensorArchive : IDisposable
{
    private readonly ArchiveHandle handle;

    internal TensorArchive(nint raw)
    {
        handle = new(raw);
        Names = NativeText.Collect(rows => Native.tenspan_list_members(handle, Callbacks.AddPair, rows))
            .Select(row => row[0]).ToArray();
        Metadata = NativeText.Collect(rows => Native.tenspan_list_metadata(handle, Callbacks.AddPair, rows))
            .DistinctBy(row => row[0]).ToDictionary(row => row[0], row => row[1]);
    }

    /// <summary>The members' names in order, with those of types that the library lacks.</summary>
    public IReadOnlyList<string> Names { get; }

    /// <summary>A safetensors file's texts.</summary>
    public IReadOnlyDictionary<string, string> Metadata { get; }

    /// <summary>Reads a member, of whatever type it has.</summary>
    /// <exception cref="ArgumentException">There is no such member, or the library lacks its type.</exception>
    public AnyTensor Load(string name) => Read(name, FileAccessKind.Load);

    /// <summary>Reads a member.</summary>
    /// <exception cref="InvalidCastException">It has another type.</exception>
    public NativeTensor<T> Load<T>(string name) where T : unmanaged => Load(name).AsOrDispose<T>();

    /// <summary>A read-only tensor over a member where it lies. The file must not be shortened meanwhile.</summary>
    /// <exception cref="IOException">The member is compressed, or not aligned.</exception>
    public NativeTensor<T> Map<T>(string name) where T : unmanaged => Read(name, FileAccessKind.Map).AsOrDispose<T>();

    /// <summary>Reads every member, or throws if one cannot be read.</summary>
    public Dictionary<string, AnyTensor> LoadAll() => Names.ToDictionary(name => name, Load);

    /// <summary>Closes the file. What was loaded or mapped stays valid.</summary>
    public void Dispose() => handle.Dispose();

    private AnyTensor Read(string name, FileAccessKind access)
    {
        Native.tenspan_load_member(handle, NativeText.Checked(name), access, out nint result).CheckLookup();
        return AnyTensor.From(result);
    }
}
