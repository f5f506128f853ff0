using Tenspan.Memory;

namespace Tenspan.Interop;

/// <summary>A flag for C to poll, which a token sets until this is disposed.</summary>
internal readonly unsafe ref struct CancellationFlag
{
    [ThreadStatic]
    private static FixedArray? spare;

    private readonly CancellationToken token;
    private readonly CancellationTokenRegistration registration;
    private readonly FixedArray? flag;

    public CancellationFlag(CancellationToken token)
    {
        this.token = token;
        if (!token.CanBeCanceled) return;
        FixedArray held = spare ?? FixedArray.Of<int>(1);
        held.Hold();
        (flag, spare) = (held, null);
        Raw = (int*)ManagedHeap.StartOf(held.Array);
        *Raw = 0;
        registration = token.UnsafeRegister(static state => Volatile.Write(ref ((int[])state!)[0], 1), held.Array);
    }

    /// <summary>Null for a token that cannot be cancelled.</summary>
    public int* Raw { get; }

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
        if (flag is not { } held) return;
        held.LetGo();
        spare ??= held;
    }
}
