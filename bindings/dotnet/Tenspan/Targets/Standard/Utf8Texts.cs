using System.Runtime.InteropServices;
using System.Text;

namespace Tenspan.Interop;

/// <summary>A list of texts as C takes it, until this is disposed.</summary>
internal readonly unsafe ref struct Utf8Texts
{
    public Utf8Texts(string[] texts)
    {
        byte[][] encoded = Array.ConvertAll(texts, text => Terminated(text)!);
        // One block holds the addresses, and then the texts.
        Raw = Marshal.AllocHGlobal((encoded.Length * sizeof(nint)) + encoded.Sum(text => text.Length));
        nint next = Raw + (encoded.Length * sizeof(nint));
        for (int index = 0; index < encoded.Length; next += encoded[index++].Length)
        {
            ((nint*)Raw)[index] = next;
            Marshal.Copy(encoded[index], 0, next, encoded[index].Length);
        }
    }

    public nint Raw { get; }

    /// <summary>One text as C takes it.</summary>
    public static byte[]? Terminated(string? text) => text is null ? null : Encoding.UTF8.GetBytes(text + '\0');

    public void Dispose() => Marshal.FreeHGlobal(Raw);
}
