using System.Buffers;
using System.Numerics.Tensors;
using System.Runtime.CompilerServices;

namespace Tenspan.Memory;

/// <summary>A <see cref="Tensor{T}"/>, which hides its array.</summary>
internal sealed unsafe class WrappedTensor<T>(Tensor<T> tensor) : ManagedOwner where T : unmanaged
{
    private MemoryHandle pin = tensor.GetPinnedHandle();

    public override Array? ShareArray() => null;

    // The pin's own pointer may ignore a slice's offset.
    public byte* Address => (byte*)Unsafe.AsPointer(ref First);

    private ref byte First => ref Unsafe.As<T, byte>(ref tensor.AsTensorSpan().GetPinnableReference());

    public override ref byte Expose(byte* address) => ref ManagedHeap.Reach(ref First, address);

    protected override void Release()
    {
        Unroot();
        pin.Dispose();
    }
}
