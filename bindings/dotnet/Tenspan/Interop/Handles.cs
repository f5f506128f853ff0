using System.Runtime.InteropServices;
using Tenspan.Memory;

// Each owns one native reference, and nothing else has a finalizer, so the order of finalizers cannot matter.
namespace Tenspan.Interop;

internal abstract class NativeHandle : SafeHandle
{
    protected NativeHandle(nint raw) : base(IntPtr.Zero, ownsHandle: true) => SetHandle(raw);

    public sealed override bool IsInvalid => handle == IntPtr.Zero;
}

internal sealed class TensorHandle(nint raw) : NativeHandle(raw)
{
    private long weight;

    /// <summary>Counts bytes that are not the pool's as in use, until this is released.</summary>
    public void Weigh(long bytes)
    {
        if (weight == 0) CollectionPacer.Add(weight = bytes);
    }

    protected override bool ReleaseHandle()
    {
        Native.tenspan_release(handle);
        if (weight > 0) CollectionPacer.Remove(weight);
        return true;
    }
}

internal sealed class OperatorHandle(nint raw) : NativeHandle(raw)
{
    protected override bool ReleaseHandle()
    {
        Native.tenspan_release_operator(handle);
        return true;
    }
}

internal sealed class GradientsHandle(nint raw) : NativeHandle(raw)
{
    protected override bool ReleaseHandle()
    {
        Native.tenspan_release_gradients(handle);
        return true;
    }
}

internal sealed class ArchiveHandle(nint raw) : NativeHandle(raw)
{
    protected override bool ReleaseHandle()
    {
        Native.tenspan_release_archive(handle);
        return true;
    }
}

internal sealed class CsvReaderHandle(nint raw) : NativeHandle(raw)
{
    protected override bool ReleaseHandle()
    {
        Native.tenspan_release_csv_reader(handle);
        return true;
    }
}

internal sealed class ModelHandle(nint raw) : NativeHandle(raw)
{
    protected override bool ReleaseHandle()
    {
        Native.tenspan_release_model(handle);
        return true;
    }
}

internal sealed class SessionHandle(nint raw) : NativeHandle(raw)
{
    protected override bool ReleaseHandle()
    {
        Native.tenspan_release_session(handle);
        return true;
    }
}

internal sealed class CarriedStateHandle(nint raw) : NativeHandle(raw)
{
    protected override bool ReleaseHandle()
    {
        Native.tenspan_release_carried_state(handle);
        return true;
    }
}
