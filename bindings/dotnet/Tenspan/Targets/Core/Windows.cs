using System.Runtime.InteropServices;

namespace Tenspan.Interop;

/// <summary>What the memory's management asks of Windows.</summary>
internal static unsafe partial class Windows
{
    private const string Kernel = "kernel32.dll";

    /// <summary>Gives back whole pages, which may hold anything afterwards.</summary>
    public static void DiscardPages(nuint start, nuint bytes) => _ = DiscardVirtualMemory(start, bytes);

    /// <summary>The addresses of the calling thread's stack.</summary>
    public static (nuint Low, nuint High) StackOfThisThread()
    {
        GetCurrentThreadStackLimits(out nuint low, out nuint high);
        return (low, high);
    }

    [LibraryImport(Kernel)]
    [DefaultDllImportSearchPaths(DllImportSearchPath.System32)]
    private static partial uint DiscardVirtualMemory(nuint start, nuint bytes);

    [LibraryImport(Kernel)]
    [DefaultDllImportSearchPaths(DllImportSearchPath.System32)]
    private static partial void GetCurrentThreadStackLimits(out nuint low, out nuint high);
}
