using System.Runtime.InteropServices;

namespace System.Runtime.CompilerServices
{
    /// <summary>As much of that class as spans can do, which spares the assembly a package.</summary>
    internal static unsafe class Unsafe
    {
        /// <summary>The memory at <paramref name="source"/> must have room for the other type.</summary>
        public static ref TTo As<TFrom, TTo>(ref TFrom source) where TFrom : unmanaged where TTo : unmanaged =>
            ref MemoryMarshal.GetReference(MemoryMarshal.Cast<TFrom, TTo>(MemoryMarshal.CreateSpan(ref source, sizeof(TTo))));

        public static TTo BitCast<TFrom, TTo>(TFrom source) where TFrom : unmanaged where TTo : unmanaged => *(TTo*)&source;
    }
}

namespace System.Runtime.InteropServices
{
    internal static unsafe class NativeMemory
    {
        public static void* AllocZeroed(nuint bytes)
        {
            void* block = (void*)Marshal.AllocHGlobal((nint)bytes);
            new Span<byte>(block, (int)bytes).Clear();
            return block;
        }

        public static void Free(void* block) => Marshal.FreeHGlobal((nint)block);
    }
}
