using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Tenspan.Interop;

internal static unsafe class NativeText
{
    public delegate Status Lister(nint rows);

    public static string Read(byte* text) => Marshal.PtrToStringUTF8((nint)text) ?? "";

    /// <summary>Refuses text that C would cut short.</summary>
    public static string Checked(string text, [CallerArgumentExpression(nameof(text))] string? name = null)
    {
        ArgumentNullException.ThrowIfNull(text, name);
        return text.Contains('\0') ? throw new ArgumentException("The text has a null character.", name) : text;
    }

    /// <summary>The rows that a native function hands to <see cref="AddPair"/> or <see cref="AddTriple"/>.</summary>
    public static List<string[]> Collect(Lister list) => NativeList<string[]>.Collect(list);

    public static void AddPair(nint rows, byte* first, byte* second) => Add(rows, [Read(first), Read(second)]);

    public static void AddTriple(nint rows, byte* first, byte* second, byte* third) =>
        Add(rows, [Read(first), Read(second), Read(third)]);

    private static void Add(nint rows, string[] row) => NativeList<string[]>.Add(rows, row);
}
