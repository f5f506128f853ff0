using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[assembly: DisableRuntimeMarshalling]

namespace Tenspan.Interop;

/// <summary>Finds the native library, and prepares it before any of its functions is called.</summary>
internal static unsafe class NativeLoader
{
    private const string PathVariable = "TENSPAN_NATIVE_LIBRARY";

    private static readonly Lock Gate = new();
    private static nint loaded;

    public static nint Resolve(string name, Assembly assembly, DllImportSearchPath? searchPath)
    {
        if (name != Native.Library) return 0;
        lock (Gate)
        {
            if (loaded == 0) loaded = Prepare(Load(assembly));
            return loaded;
        }
    }

    private static nint Load(Assembly assembly)
    {
        string? path = Environment.GetEnvironmentVariable(PathVariable);
        try
        {
            return string.IsNullOrEmpty(path)
                ? NativeLibrary.Load(Native.Library, assembly, null)
                : NativeLibrary.Load(path);
        }
        catch (Exception cause) when (cause is DllNotFoundException or BadImageFormatException)
        {
            string places = string.IsNullOrEmpty(path)
                ? $"in {string.Join(", ", SearchedFolders())} and the system's folders; {PathVariable} can name it"
                : $"only at '{path}', which {PathVariable} names";
            throw new DllNotFoundException(
                $"Tenspan's native library {Native.Library} for {RuntimeInformation.RuntimeIdentifier} could not be "
                + $"loaded. It was sought {places}.{Environment.NewLine}{cause.Message}",
                cause);
        }
    }

    private static IEnumerable<string> SearchedFolders()
    {
        string listed = AppContext.GetData("NATIVE_DLL_SEARCH_DIRECTORIES") as string ?? "";
        return listed.Split(Path.PathSeparator, StringSplitOptions.RemoveEmptyEntries)
            .Append(AppContext.BaseDirectory).Distinct().Select(folder => $"'{folder}'");
    }

    // Through pointers, since an imported function would come back to the resolver.
    private static nint Prepare(nint library)
    {
        bool isOurs = NativeLibrary.TryGetExport(library, "tenspan_api_version", out nint query);
        int version = isOurs ? ((delegate* unmanaged<int>)query)() : 0;
        if (version < Native.RequiredApiVersion)
        {
            throw new DllNotFoundException(
                $"The library that was found as {Native.Library} has version {version} of Tenspan's C interface, but "
                + $"this package needs {Native.RequiredApiVersion} or later. Check {PathVariable}.");
        }

        var install =
            (delegate* unmanaged<Allocator*, Status>)NativeLibrary.GetExport(library, "tenspan_set_allocator");
        Allocator hooks = new() { Allocate = Callbacks.Allocate, Release = Callbacks.Release };
        return install(&hooks) == Status.Ok ? library : throw new InsufficientMemoryException();
    }
}

internal static partial class Native
{
    static Native() => NativeLibrary.SetDllImportResolver(typeof(Native).Assembly, NativeLoader.Resolve);
}
