using System.Runtime.InteropServices;

namespace Tenspan.Interop;

/// <summary>A flag for C to poll, which a token sets until this is disposed.</summary>
internal readonly unsafe ref struct CancellationFlag
{
    [ThreadStatic]
    private static int[]? spare;

    private readonly CancellationToken token;
    private readonly CancellationTokenRegistration registration;
    private readonly int[]? flag;

    public CancellationFlag(CancellationToken token)
    {
        this.token = token;
        if (!token.CanBeCanceled) return;
        flag = spare ?? GC.AllocateArray<int>(1, pinned: true);
        spare = null;
        flag[0] = 0;
        registration = token.UnsafeRegister(static state => Volatile.Write(ref ((int[])state!)[0], 1), flag);
    }

    /// <summary>Null for a token that cannot be cancelled.</summary>
    public int* Raw => flag is null ? null : (int*)Marshal.UnsafeAddrOfPinnedArrayElement(flag, 0);

    /// <summary>Throws the error of a run, which for a cancelled one names the token.</summary>
    public void Check(Status status)
    {
        if (status == Status.Cancelled) token.ThrowIfCancellationRequested();
        status.CheckLookup();
    }

    public void Dispose()
    {
        // This waits for a callback that is under way, so the flag can serve again.
        registration.Dispose();
        spare ??= flag;
    }
}
