using System.Runtime.InteropServices;

namespace Tenspan.Memory;

/// <summary>
/// An array that does not move between <see cref="Hold"/> and <see cref="LetGo"/>. There is no pinned object heap, so
/// a handle pins it meanwhile.
/// </summary>
internal struct FixedArray(Array array)
{
    private GCHandle pin;

    public readonly Array Array => array;

    public static FixedArray Of<T>(int length) where T : unmanaged => new(new T[length]);

    public void Hold() => pin = GCHandle.Alloc(array, GCHandleType.Pinned);

    public void LetGo() => pin.Free();
}
