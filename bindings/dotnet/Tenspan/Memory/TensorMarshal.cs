using System.Diagnostics.CodeAnalysis;
using Tenspan.Interop;
using Tenspan.Memory;

namespace Tenspan;

/// <summary>For bridges to other libraries. What these are told of foreign memory they must take on trust.</summary>
public static unsafe class TensorMarshal
{
    /// <summary>A tensor over host memory at a pointer, with no copy. It gives no span but through a lease.</summary>
    /// <param name="data">The element whose indices are all zero.</param>
    /// <param name="shape">The extent of each axis.</param>
    /// <param name="strides">In elements; none stands for row-major.</param>
    /// <param name="owner">
    /// Disposed once, on any thread: when nothing uses the memory any more, or if this throws.
    /// </param>
    /// <param name="isReadOnly">
    /// Whether to refuse writing, as is done anyway where a stride of 0 repeats elements.
    /// </param>
    public static NativeTensor<T> Wrap<T>(
        T* data, ReadOnlySpan<long> shape, ReadOnlySpan<long> strides, IDisposable? owner, bool isReadOnly = false)
        where T : unmanaged
    {
        Description description;
        try
        {
            description = Describe<T>(shape, strides, isReadOnly);
        }
        catch
        {
            owner?.Dispose();
            throw;
        }

        return Wrap<T>(description, data, new ForeignOwner(owner));
    }

    /// <summary>
    /// The owner that was given to
    /// <see cref="Wrap{T}(T*, ReadOnlySpan{long}, ReadOnlySpan{long}, IDisposable?, bool)"/> for this tensor's memory.
    /// </summary>
    public static bool TryGetOwner<T>(NativeTensor<T> tensor, [NotNullWhen(true)] out IDisposable? owner)
        where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(tensor);
        using Borrowed borrowed = new(tensor.Handle);
        owner = (MemoryOwner.Of(borrowed) as ForeignOwner)?.Keeper;
        return owner is not null;
    }

    /// <summary>
    /// The managed array that holds a writable tensor's elements, and where in it the first one lies. It is the one
    /// that was wrapped, or one of the library's own, which will then not be reused.
    /// </summary>
    public static bool TryGetArray<T>(NativeTensor<T> tensor, [NotNullWhen(true)] out Array? array, out long byteOffset)
        where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(tensor);
        using Borrowed borrowed = new(tensor.Handle);
        ManagedOwner? owner = tensor.IsReadOnly ? null : MemoryOwner.Of(borrowed) as ManagedOwner;
        (array, byteOffset) = (owner?.ShareArray(), 0);
        if (owner is null || array is null) return false;
        byteOffset = tensor.Facts.Data - ManagedHeap.StartOf(array);
        return true;
    }

    /// <summary>Takes over a <c>DLManagedTensorVersioned*</c>. Its deleter runs once, even if this throws.</summary>
    public static AnyTensor FromDLPack(nint managed)
    {
        Native.tenspan_from_dlpack(managed, out nint result).Check();
        AnyTensor tensor = AnyTensor.From(result);
        tensor.Handle.Weigh(tensor.Facts.Bytes);
        CollectionPacer.CollectIfDue();
        return tensor;
    }

    /// <summary>
    /// Lends a dense tensor as a <c>DLManagedTensorVersioned*</c>, until the consumer calls its deleter.
    /// </summary>
    /// <param name="tensor">What to lend.</param>
    /// <param name="stream">On CUDA, the consumer's stream as DLPack numbers it.</param>
    public static nint ToDLPack(AnyTensor tensor, nint stream = 1)
    {
        ArgumentNullException.ThrowIfNull(tensor);
        Native.tenspan_to_dlpack(tensor.Handle, stream, out nint result).Check();
        return result;
    }

    internal static Description Describe<T>(ReadOnlySpan<long> shape, ReadOnlySpan<long> strides, bool isReadOnly)
        where T : unmanaged
    {
        if (!strides.IsEmpty && strides.Length != shape.Length)
        {
            throw new ArgumentException(
                $"There are {strides.Length} strides for {shape.Length} axes.", nameof(strides));
        }

        Description description = Description.Of(ElementTypes.Of<T>(), shape);
        description.ReadOnly = isReadOnly ? 1 : 0;
        long packed = 1;
        for (int axis = shape.Length - 1; axis >= 0; packed *= Math.Max(shape[axis--], 1))
        {
            description.Strides.Items[axis] = strides.IsEmpty ? packed : strides[axis];
            if (description.Strides.Items[axis] == 0 && shape[axis] > 1) description.ReadOnly = 1;
        }

        return description;
    }

    internal static NativeTensor<T> Wrap<T>(Description description, void* data, MemoryOwner owner) where T : unmanaged
    {
        description.Data = (byte*)data;
        owner.Weigh(description.DistinctBytes);
        Native.tenspan_wrap(description, Callbacks.Release, owner.Token, out nint result).Check();
        NativeTensor<T> tensor = new(result);
        CollectionPacer.CollectIfDue();
        return tensor;
    }
}
