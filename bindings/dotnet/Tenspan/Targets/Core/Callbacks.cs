using System.Runtime.InteropServices;
using Tenspan.Memory;

namespace Tenspan.Interop;

/// <summary>The addresses of the functions that the native library calls.</summary>
internal static unsafe class Callbacks
{
    public static nint Allocate => (nint)(delegate* unmanaged<nint, nuint, nint*, void*>)&OnAllocate;

    /// <summary>One address for all, by which the native library tells our blocks from others.</summary>
    public static nint Release { get; } = (nint)(delegate* unmanaged<nint, void>)&OnRelease;

    public static nint AddPair => (nint)(delegate* unmanaged<nint, byte*, byte*, void>)&OnAddPair;

    public static nint AddTriple => (nint)(delegate* unmanaged<nint, byte*, byte*, byte*, void>)&OnAddTriple;

    public static nint AddPort => (nint)(delegate* unmanaged<nint, byte*, ElementType, long*, long, void>)&OnAddPort;

    public static nint AddNode => (nint)(delegate* unmanaged<nint, byte*, byte*, double, void>)&OnAddNode;

    [UnmanagedCallersOnly]
    private static void* OnAllocate(nint user, nuint bytes, nint* owner) => BlockAllocator.Allocate(bytes, owner);

    [UnmanagedCallersOnly]
    private static void OnRelease(nint token) => MemoryOwner.OnRelease(token);

    [UnmanagedCallersOnly]
    private static void OnAddPair(nint rows, byte* first, byte* second) => NativeText.AddPair(rows, first, second);

    [UnmanagedCallersOnly]
    private static void OnAddTriple(nint rows, byte* first, byte* second, byte* third) =>
        NativeText.AddTriple(rows, first, second, third);

    [UnmanagedCallersOnly]
    private static void OnAddPort(nint rows, byte* name, ElementType type, long* shape, long rank) =>
        OnnxModel.AddPort(rows, name, type, shape, rank);

    [UnmanagedCallersOnly]
    private static void OnAddNode(nint rows, byte* name, byte* type, double seconds) =>
        OnnxSession.AddNode(rows, name, type, seconds);
}
