namespace Tenspan.Interop;

/// <summary>
/// A call into the native library that is under way. A domain that unloads aborts its threads, which must not happen in
/// a callback: the exception would pass through the library's frames.
/// </summary>
internal readonly struct NativeCall : IDisposable
{
    private static int underWay;
    private static int closingThread;

    /// <summary>Refuses new work once the domain is unloading, but on the thread that unloads it.</summary>
    public static NativeCall Begin(bool isWork)
    {
        Interlocked.Increment(ref underWay);
        int closer = Volatile.Read(ref closingThread);
        if (!isWork || closer == 0 || closer == Environment.CurrentManagedThreadId) return default;
        Interlocked.Decrement(ref underWay);
        throw new AppDomainUnloadedException("Tenspan takes no more work, since its scripts are being unloaded.");
    }

    /// <summary>Returns when no work is under way, and no other thread can start any.</summary>
    public static void Close()
    {
        Interlocked.Exchange(ref closingThread, Environment.CurrentManagedThreadId);
        while (Volatile.Read(ref underWay) > 0) Thread.Sleep(1);
    }

    public void Dispose() => Interlocked.Decrement(ref underWay);
}
