using System.Buffers;
using System.Runtime.InteropServices;
using System.Text;

namespace Tenspan.Interop;

/// <summary>Named tensors as C takes them, borrowed until this is disposed. It makes no garbage for a dictionary.</summary>
internal readonly unsafe ref struct NamedArguments
{
    private readonly string[] names;
    private readonly AnyTensor?[] tensors;
    private readonly BorrowedTensors borrowed;

    private NamedArguments(string[] names, AnyTensor?[] tensors, int count)
    {
        this.names = names;
        this.tensors = tensors;
        Count = count;
        int textBytes = 0;
        foreach (string name in names.AsSpan(0, count))
        {
            textBytes += Encoding.UTF8.GetByteCount(NativeText.Checked(name, nameof(names))) + 1;
        }

        // One block holds the names' addresses, the tensors' handles, and the names.
        Names = (nint*)NativeMemory.AllocZeroed((nuint)((2 * count * sizeof(nint)) + textBytes));
        byte* text = (byte*)(Tensors + count);
        for (int index = 0; index < count; index++)
        {
            Names[index] = (nint)text;
            int length = Encoding.UTF8.GetBytes(names[index], new Span<byte>(text, textBytes)) + 1;
            text += length;
            textBytes -= length;
        }

        try
        {
            borrowed = new(tensors.AsSpan(0, count), new Span<nint>(Tensors, count));
        }
        catch
        {
            NativeMemory.Free(Names);
            throw;
        }
    }

    public int Count { get; }

    public nint* Names { get; }

    public nint* Tensors => Names + Count;

    public static NamedArguments Of<TTensor>(IReadOnlyDictionary<string, TTensor> named) where TTensor : AnyTensor
    {
        ArgumentNullException.ThrowIfNull(named);
        Dictionary<string, TTensor> entries = named as Dictionary<string, TTensor> ?? new(named);
        string[] names = ArrayPool<string>.Shared.Rent(entries.Count);
        AnyTensor?[] tensors = ArrayPool<AnyTensor?>.Shared.Rent(entries.Count);
        int count = 0;
        foreach ((string name, TTensor tensor) in entries)
        {
            names[count] = name;
            tensors[count++] = tensor;
        }

        return new(names, tensors, count);
    }

    public void Dispose()
    {
        borrowed.Dispose();
        NativeMemory.Free(Names);
        ArrayPool<string>.Shared.Return(names, clearArray: true);
        ArrayPool<AnyTensor?>.Shared.Return(tensors, clearArray: true);
    }
}
