using System.Buffers;
using System.Runtime.InteropServices;
using Tenspan.Interop;

namespace Tenspan.Memory;

/// <summary>
/// What stands behind a native block. The block roots it through a handle until its last reference goes.
/// </summary>
internal abstract unsafe class MemoryOwner
{
    private GCHandle<MemoryOwner> root;
    private long weight;

    /// <summary>What the native block is to hand back.</summary>
    public nint Token => GCHandle<MemoryOwner>.ToIntPtr(root.IsAllocated ? root : root = new(this));

    /// <summary>The owner of a dense tensor's elements, if it is one of ours.</summary>
    public static MemoryOwner? Of(Borrowed tensor)
    {
        nint token = Native.tenspan_find_owner(tensor.Raw, Callbacks.Release);
        return token != 0 ? GCHandle<MemoryOwner>.FromIntPtr(token).Target : null;
    }

    public static void OnRelease(nint token) => GCHandle<MemoryOwner>.FromIntPtr(token).Target.Release();

    /// <summary>Counts its bytes as in use, for as long as it is rooted.</summary>
    public void Weigh(long bytes) => CollectionPacer.Add(weight = bytes);

    public virtual void Unroot()
    {
        root.Dispose();
        CollectionPacer.Remove(weight);
    }

    /// <summary>No tensor, view or pin uses the block any more.</summary>
    protected abstract void Release();
}

/// <summary>Elements on the managed heap, where a span keeps them alive by itself.</summary>
internal abstract unsafe class ManagedOwner : MemoryOwner
{
    /// <summary>The array that holds them, if it is known, for a caller who may keep it.</summary>
    public abstract Array? ShareArray();

    /// <summary>A reference that the collector follows. The tensor must be borrowed while it is taken.</summary>
    public abstract ref byte Expose(byte* address);
}

/// <summary>A user's array, pinned while it is wrapped.</summary>
internal sealed unsafe class WrappedArray(Array array, MemoryHandle pin) : ManagedOwner
{
    public override Array ShareArray() => array;

    public override ref byte Expose(byte* address) => ref ManagedHeap.Reach(array, address);

    protected override void Release()
    {
        Unroot();
        ForeignOwner.DisposeQuietly(pin);
    }
}

/// <summary>Memory that a span would not keep alive.</summary>
internal sealed class ForeignOwner(IDisposable? keeper) : MemoryOwner
{
    public IDisposable? Keeper => keeper;

    /// <summary>An exception has nowhere to go from a native release, and would end the process.</summary>
    public static void DisposeQuietly(IDisposable? disposable)
    {
        try
        {
            disposable?.Dispose();
        }
        catch (Exception error)
        {
            System.Diagnostics.Trace.TraceError($"Tenspan could not release wrapped memory: {error}");
        }
    }

    protected override void Release()
    {
        Unroot();
        DisposeQuietly(keeper);
    }
}
