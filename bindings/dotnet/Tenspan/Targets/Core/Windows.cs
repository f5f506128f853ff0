using System.Runtime.InteropServices;

namespace Tenspan.Interop;

/// <summary>What the memory's management asks of Windows.</summary>
internal static unsafe partial class Windows
{
    private const string Kernel = "kernel32.dll";
    private const uint Reset = 0x80000;
    private const uint ReadAndWrite = 4;

    /// <summary>Gives back whole pages, which may hold anything afterwards.</summary>
    public static void DiscardPages(nuint start, nuint bytes)
    {
        // Unlocking pages that are not locked takes them out of the working set. Wine 8 has no DiscardVirtualMemory.
        if (VirtualAlloc(start, bytes, Reset, ReadAndWrite) != 0) _ = VirtualUnlock(start, bytes);
    }

    /// <summary>The addresses of the calling thread's stack.</summary>
    public static (nuint Low, nuint High) StackOfThisThread()
    {
        GetCurrentThreadStackLimits(out nuint low, out nuint high);
        return (low, high);
    }

    [LibraryImport(Kernel)]
    [DefaultDllImportSearchPaths(DllImportSearchPath.System32)]
    private static partial nuint VirtualAlloc(nuint start, nuint bytes, uint kind, uint protection);

    [LibraryImport(Kernel)]
    [DefaultDllImportSearchPaths(DllImportSearchPath.System32)]
    private static partial int VirtualUnlock(nuint start, nuint bytes);

    [LibraryImport(Kernel)]
    [DefaultDllImportSearchPaths(DllImportSearchPath.System32)]
    private static partial void GetCurrentThreadStackLimits(out nuint low, out nuint high);
}
