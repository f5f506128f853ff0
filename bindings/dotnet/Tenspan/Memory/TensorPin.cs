using System.Buffers;
using Tenspan.Interop;

namespace Tenspan.Memory;

/// <summary>
/// A native reference that lasts until it is ended. It has no finalizer, because the collector cannot see whether a
/// pointer is still in use.
/// </summary>
internal sealed unsafe class TensorPin : IPinnable
{
    private nint pin;

    public TensorPin(TensorHandle tensor, long offset)
    {
        Native.tenspan_pin(tensor, offset, out void* address, out pin).Check();
        Address = address;
    }

    public void* Address { get; }

    public bool HasEnded => Volatile.Read(ref pin) == IntPtr.Zero;

    public MemoryHandle ToHandle() => new(Address, pinnable: this);

    public void Unpin() => Native.tenspan_unpin(Interlocked.Exchange(ref pin, IntPtr.Zero));

    MemoryHandle IPinnable.Pin(int elementIndex) => throw new NotSupportedException();
}
