namespace System.Runtime.InteropServices;

/// <summary>The typed handle that .NET 10 has.</summary>
internal struct GCHandle<T> : IDisposable where T : class
{
    private GCHandle handle;

    public GCHandle(T target) => handle = GCHandle.Alloc(target);

    public readonly bool IsAllocated => handle.IsAllocated;

    public readonly T Target => (T)handle.Target!;

    public static GCHandle<T> FromIntPtr(nint value) => new() { handle = GCHandle.FromIntPtr(value) };

    public static nint ToIntPtr(GCHandle<T> value) => GCHandle.ToIntPtr(value.handle);

    public void Dispose()
    {
        if (handle.IsAllocated) handle.Free();
    }
}
