using System.Runtime.InteropServices;

namespace Tenspan.Interop;

/// <summary>What the memory's management asks of Linux. On other systems these do nothing.</summary>
internal static unsafe class Linux
{
    private const int DoNotNeed = 4;
    private const int RoomForThreadAttributes = 128;

    private static readonly nint Advise = Find("madvise");
    private static readonly nint GetAttributes = Find("pthread_getattr_np");

    /// <summary>Gives back whole pages, which read as zeros afterwards.</summary>
    public static void DiscardPages(nuint start, nuint bytes)
    {
        if (Advise != 0) _ = ((delegate* unmanaged<nuint, nuint, int, int>)Advise)(start, bytes, DoNotNeed);
    }

    /// <summary>The addresses of the calling thread's stack, or an empty range if they cannot be had.</summary>
    public static (nuint Low, nuint High) StackOfThisThread()
    {
        if (GetAttributes == 0) return default;
        long* attributes = stackalloc long[RoomForThreadAttributes / sizeof(long)];
        nint thread = ((delegate* unmanaged<nint>)Find("pthread_self"))();
        if (((delegate* unmanaged<nint, void*, int>)GetAttributes)(thread, attributes) != 0) return default;
        nuint low = 0, size = 0;
        _ = ((delegate* unmanaged<void*, nuint*, nuint*, int>)Find("pthread_attr_getstack"))(attributes, &low, &size);
        _ = ((delegate* unmanaged<void*, int>)Find("pthread_attr_destroy"))(attributes);
        return (low, low + size);
    }

    private static nint Find(string name) =>
        OperatingSystem.IsLinux()
        && NativeLibrary.TryGetExport(NativeLibrary.GetMainProgramHandle(), name, out nint function)
            ? function
            : 0;
}
