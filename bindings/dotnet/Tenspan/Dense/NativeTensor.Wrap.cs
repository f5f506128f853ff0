using System.Buffers;
using System.Runtime.InteropServices;
using Tenspan.Interop;
using Tenspan.Memory;

namespace Tenspan;

public static partial class NativeTensor
{
    /// <summary>
    /// A tensor over row-major memory, with no copy. That stays pinned until the last view of it is gone.
    /// </summary>
    /// <exception cref="ArgumentException">The shape does not hold exactly its elements.</exception>
    public static NativeTensor<T> Wrap<T>(Memory<T> memory, ReadOnlySpan<long> shape) where T : unmanaged =>
        WrapMemory<T>(memory, shape, isReadOnly: false);

    /// <summary>The same, read-only.</summary>
    public static NativeTensor<T> Wrap<T>(ReadOnlyMemory<T> memory, ReadOnlySpan<long> shape) where T : unmanaged =>
        WrapMemory(memory, shape, isReadOnly: true);

    /// <summary>The same for an array.</summary>
    public static NativeTensor<T> Wrap<T>(T[] array, ReadOnlySpan<long> shape) where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(array);
        return Wrap(array.AsMemory(), shape);
    }

    /// <summary>The same for an array, on one axis.</summary>
    public static NativeTensor<T> Wrap<T>(T[] array) where T : unmanaged => Wrap(array, [array?.Length ?? 0]);

    private static unsafe NativeTensor<T> WrapMemory<T>(
        ReadOnlyMemory<T> memory, ReadOnlySpan<long> shape, bool isReadOnly)
        where T : unmanaged
    {
        long[] extents = RequireHolds([.. shape], memory.Length);
        if (MemoryMarshal.TryGetMemoryManager(memory, out TensorMemoryManager<T>? ours, out int start, out int length))
        {
            using NativeTensor<T> part = ours!.Flat.Slice(start..(start + length)), shaped = part.View(extents);
            return isReadOnly ? shaped.AsReadOnly() : shaped.Alias();
        }

        Description description = TensorMarshal.Describe<T>(extents, [], isReadOnly);
        bool isInArray = MemoryMarshal.TryGetArray(memory, out ArraySegment<T> segment);
        MemoryHandle pin = isInArray ? segment.AsMemory().Pin() : memory.Pin();
        MemoryOwner owner = isInArray
            ? new WrappedArray(segment.Array!, pin)
            : new ForeignOwner(new KeptMemory<T>(memory, pin));
        return TensorMarshal.Wrap<T>(description, pin.Pointer, owner);
    }

    /// <summary>A pin need not refer to its manager, whose finalizer could then free the memory.</summary>
    private sealed class KeptMemory<T>(ReadOnlyMemory<T> memory, MemoryHandle pin) : IDisposable
    {
        public void Dispose()
        {
            pin.Dispose();
            memory = default;
        }
    }
}
