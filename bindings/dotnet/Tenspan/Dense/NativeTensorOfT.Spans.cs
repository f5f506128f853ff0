using System.Buffers;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Tenspan.Interop;
using Tenspan.Memory;

namespace Tenspan;

public sealed unsafe partial class NativeTensor<T>
{
    /// <summary>The elements, with no copy. The span stays valid whatever becomes of the tensor.</summary>
    /// <exception cref="InvalidOperationException">
    /// The tensor is read-only, strided, on a device or too long, or its memory is not managed.
    /// </exception>
    public Span<T> AsSpan()
    {
        RequireWritable("AsReadOnlySpan");
        return ExposeSpan();
    }

    /// <summary>The same as <see cref="AsSpan"/>, for reading.</summary>
    public ReadOnlySpan<T> AsReadOnlySpan() => ExposeSpan();

    /// <summary>The elements that <see cref="AsSpan"/> gives, as memory that outlives the tensor.</summary>
    public Memory<T> AsMemory() => CreateMemoryManager().Memory;

    /// <summary>The same as <see cref="AsMemory"/>, for reading.</summary>
    public ReadOnlyMemory<T> AsReadOnlyMemory() => Manage().Memory;

    /// <summary>
    /// What stands behind <see cref="AsMemory"/>, for a caller who wants to dispose its reference promptly.
    /// </summary>
    public MemoryManager<T> CreateMemoryManager()
    {
        RequireWritable("AsReadOnlyMemory");
        return Manage();
    }

    /// <summary>
    /// The address, on the tensor's device, of the element at a row-major offset. It is valid until the handle is
    /// disposed, which it must be.
    /// </summary>
    public MemoryHandle Pin(long elementOffset = 0) => new TensorPin(Handle, elementOffset).ToHandle();

    internal Span<T> ExposeSpan()
    {
        int length = SpanShape.FlatLength(Facts);
        return length > 0 ? MemoryMarshal.CreateSpan(ref Expose(), length) : default;
    }

    // Memory that is not managed has another remedy, which comes first.
    private void RequireWritable(string remedy)
    {
        if (!IsReadOnly) return;
        Facts.RequireHost();
        using (Borrowed borrowed = new(Handle)) _ = ManagedOwnerOf(borrowed);
        Facts.RequireWritable($"use {remedy}");
    }

    private ref T Expose()
    {
        using Borrowed borrowed = new(Handle);
        return ref Unsafe.As<byte, T>(ref ManagedOwnerOf(borrowed).Expose(Facts.Data));
    }

    private TensorMemoryManager<T> Manage()
    {
        int length = SpanShape.FlatLength(Facts);
        using Borrowed borrowed = new(Handle);
        if (length > 0) _ = ManagedOwnerOf(borrowed);
        return new(TensorScope.Detach(View(length)));
    }

    private static ManagedOwner ManagedOwnerOf(Borrowed borrowed) =>
        MemoryOwner.Of(borrowed) as ManagedOwner ?? throw new InvalidOperationException(
            "The elements belong to a mapped file or another library, and a span could outlive them: "
            + $"{Remedies.ForForeignMemory}.");
}
