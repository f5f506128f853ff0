using System.Runtime.InteropServices;

namespace Tenspan.Interop;

/// <summary>Prepares the native library, which the runtime finds, before any of its functions is called.</summary>
internal static unsafe class NativeLoader
{
    private static readonly Lock Gate = new();
    private static volatile bool isPrepared;

    public static void Prepare()
    {
        if (isPrepared) return;
        lock (Gate)
        {
            if (!isPrepared) Install();
            isPrepared = true;
        }
    }

    private static void Install()
    {
        int version = ApiVersion();
        if (version < Native.RequiredApiVersion)
        {
            throw new DllNotFoundException(
                $"The library that was found as {Native.Library} has version {version} of Tenspan's C interface, but "
                + $"this package needs {Native.RequiredApiVersion} or later.");
        }

        Allocator hooks = new() { Allocate = Callbacks.Allocate, Release = Callbacks.Release };
        if (tenspan_set_allocator(&hooks) != Status.Ok) throw new InsufficientMemoryException();
        AppDomain.CurrentDomain.DomainUnload += static (_, _) => Withdraw();
        AppDomain.CurrentDomain.ProcessExit += static (_, _) => EndThreads(laterCount: 1);
    }

    // Unity's editor unloads this code whenever it reloads scripts, but keeps the native library. The blocks in use go
    // back through the finalizers, which the domain runs after this and before its code goes.
    private static void Withdraw()
    {
        NativeCall.Close();
        _ = tenspan_set_allocator(null);
        if (Native.tenspan_thread_count(out long count) == Status.Ok) EndThreads(count);
    }

    // As a domain or the process ends, Mono would wait without end for those of the library's threads that have called
    // back. Setting their number ends them, and new ones start only with new work.
    private static void EndThreads(long laterCount) => _ = Native.tenspan_set_thread_count(laterCount);

    private static int ApiVersion()
    {
        try
        {
            return tenspan_api_version();
        }
        catch (EntryPointNotFoundException)
        {
            return 0;
        }
        catch (Exception cause) when (cause is DllNotFoundException or BadImageFormatException)
        {
            throw new DllNotFoundException(
                $"Tenspan's native library could not be loaded. Put the {RuntimeInformation.ProcessArchitecture} build "
                + "of libtenspan_c.so or tenspan_c.dll beside Tenspan.dll, or in Unity among the plugins."
                + $"{Environment.NewLine}{cause.Message}",
                cause);
        }
    }

    [DllImport(Native.Library, ExactSpelling = true, CallingConvention = CallingConvention.Cdecl)]
    private static extern int tenspan_api_version();

    [DllImport(Native.Library, ExactSpelling = true, CallingConvention = CallingConvention.Cdecl)]
    private static extern Status tenspan_set_allocator(Allocator* hooks);
}
