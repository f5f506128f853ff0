using Tenspan.Interop;

namespace Tenspan;

/// <summary>An open CSV file, which is read in batches of rows. Calls on one reader take turns.</summary>
public sealed class CsvReader<T> : IDisposable where T : unmanaged
{
    private readonly CsvReaderHandle handle;

    internal CsvReader(nint raw, IReadOnlyList<string> names)
    {
        handle = new(raw);
        Names = names;
    }

    /// <summary>The names of the chosen columns, or none if the file has no header.</summary>
    public IReadOnlyList<string> Names { get; }

    /// <summary>The next rows, or the fewer that remain; null after the last.</summary>
    /// <exception cref="IOException">A row is malformed. Later calls throw the same until a rewind.</exception>
    public NativeTensor<T>? Next(long rows)
    {
        Native.tenspan_read_csv(handle, rows, out nint batch).Check();
        return batch == 0 ? null : AnyTensor.From(batch).As<T>();
    }

    /// <summary>Goes back to the first row.</summary>
    public void Rewind() => Native.tenspan_rewind_csv(handle).Check();

    /// <summary>Closes the file. What was read stays valid.</summary>
    public void Dispose() => handle.Dispose();
}
