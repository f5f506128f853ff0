using System.Diagnostics.CodeAnalysis;

namespace Tenspan.Memory;

/// <summary>
/// An array, uninitialized, that does not move between <see cref="Hold"/> and <see cref="LetGo"/>. Here it lies on the
/// pinned object heap, and so never does.
/// </summary>
[SuppressMessage("Performance", "CA1822", Justification = "The form for .NET Standard has work to do.")]
internal readonly struct FixedArray(Array array)
{
    public Array Array => array;

    public static FixedArray Of<T>(int length) where T : unmanaged =>
        new(GC.AllocateUninitializedArray<T>(length, pinned: true));

    public void Hold() { }

    public void LetGo() { }
}
