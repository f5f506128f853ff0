using System.Runtime.InteropServices;
using Tenspan.Memory;

namespace Tenspan.Interop;

/// <summary>
/// The addresses of the functions that the native library calls. IL2CPP makes an entry point only for a static method
/// that is marked and not generic, and Mono keeps one only while its delegate lives.
/// </summary>
internal static unsafe class Callbacks
{
    private static readonly List<Delegate> Rooted = [];

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate void* AllocateFunction(nint user, nuint bytes, nint* owner);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate void ReleaseFunction(nint token);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate void AddPairFunction(nint rows, byte* first, byte* second);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate void AddTripleFunction(nint rows, byte* first, byte* second, byte* third);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate void AddPortFunction(nint rows, byte* name, ElementType type, long* shape, long rank);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate void AddNodeFunction(nint rows, byte* name, byte* type, double seconds);

    public static nint Allocate { get; } = AddressOf(new AllocateFunction(OnAllocate));

    /// <summary>One address for all, by which the native library tells our blocks from others.</summary>
    public static nint Release { get; } = AddressOf(new ReleaseFunction(OnRelease));

    public static nint AddPair { get; } = AddressOf(new AddPairFunction(OnAddPair));

    public static nint AddTriple { get; } = AddressOf(new AddTripleFunction(OnAddTriple));

    public static nint AddPort { get; } = AddressOf(new AddPortFunction(OnAddPort));

    public static nint AddNode { get; } = AddressOf(new AddNodeFunction(OnAddNode));

    private static nint AddressOf(Delegate function)
    {
        Rooted.Add(function);
        return Marshal.GetFunctionPointerForDelegate(function);
    }

    [MonoPInvokeCallback(typeof(AllocateFunction))]
    private static void* OnAllocate(nint user, nuint bytes, nint* owner) => BlockAllocator.Allocate(bytes, owner);

    [MonoPInvokeCallback(typeof(ReleaseFunction))]
    private static void OnRelease(nint token) => MemoryOwner.OnRelease(token);

    [MonoPInvokeCallback(typeof(AddPairFunction))]
    private static void OnAddPair(nint rows, byte* first, byte* second) => NativeText.AddPair(rows, first, second);

    [MonoPInvokeCallback(typeof(AddTripleFunction))]
    private static void OnAddTriple(nint rows, byte* first, byte* second, byte* third) =>
        NativeText.AddTriple(rows, first, second, third);

    [MonoPInvokeCallback(typeof(AddPortFunction))]
    private static void OnAddPort(nint rows, byte* name, ElementType type, long* shape, long rank) =>
        OnnxModel.AddPort(rows, name, type, shape, rank);

    [MonoPInvokeCallback(typeof(AddNodeFunction))]
    private static void OnAddNode(nint rows, byte* name, byte* type, double seconds) =>
        OnnxSession.AddNode(rows, name, type, seconds);
}

/// <summary>IL2CPP and Mono's ahead-of-time compiler know this by its name alone.</summary>
[AttributeUsage(AttributeTargets.Method)]
internal sealed class MonoPInvokeCallbackAttribute(Type delegateType) : Attribute
{
    public Type DelegateType => delegateType;
}
