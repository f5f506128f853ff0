using System.Buffers;
using TorchSharp;
using static TorchSharp.torch;

namespace Tenspan;

/// <summary>Shares dense host tensors with TorchSharp.</summary>
public static unsafe class TorchExtensions
{
    /// <summary>
    /// A torch tensor's elements, with no copy. Its storage stays alive whatever becomes of it and its dispose scope,
    /// but must not be resized. The elements are read through a lease, and autograd does not see what is written.
    /// </summary>
    /// <exception cref="ArgumentException">It is of another type, is sparse, or is not on the CPU.</exception>
    public static NativeTensor<T> AsNativeTensor<T>(this Tensor tensor) where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(tensor);
        ObjectDisposedException.ThrowIf(tensor.IsInvalid, tensor);
        RequireShareable(tensor, TorchTypeOf<T>());
        if (tensor.numel() == 0) return NativeTensor.Uninitialized<T>(tensor.shape);
        KeptStorage storage = new(tensor);
        return TensorMarshal.Wrap((T*)storage.Start + tensor.storage_offset(), tensor.shape, tensor.stride(), storage);
    }

    /// <summary>
    /// A torch tensor over the same elements, which it keeps alive. It never copies. TorchSharp can share the
    /// library's own tensors of float, wrapped arrays of a primitive type, and what came from torch.
    /// </summary>
    /// <exception cref="InvalidOperationException">
    /// The tensor is none of those, is read-only, or runs backwards. <see cref="CopyToTorchTensor"/> then serves.
    /// </exception>
    public static Tensor AsTorchTensor<T>(this NativeTensor<T> tensor) where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(tensor);
        if (tensor.IsReadOnly) throw CannotShare("is read-only");
        if (tensor.Device.IsCuda) throw CannotShare("is on a device");
        if (tensor.Length == 0) return tensor.CopyToTorchTensor();
        long[] shape = [.. tensor.Shape];
        long[] strides = [.. shape.Zip(tensor.Strides.ToArray(), (extent, stride) => extent > 1 ? stride : 1)];
        if (strides.Any(stride => stride < 0)) throw CannotShare("has a negative stride");
        using MemoryHandle pin = tensor.Pin();
        if (TensorMarshal.TryGetOwner(tensor, out IDisposable? owner) && owner is KeptStorage storage)
        {
            return storage.Alias.as_strided(shape, strides, (T*)pin.Pointer - (T*)storage.Start);
        }

        using Tensor flat = FromArray(tensor, 1 + shape.Zip(strides, (extent, stride) => (extent - 1) * stride).Sum());
        return flat.as_strided(shape, strides, flat.storage_offset());
    }

    /// <summary>A torch tensor on the CPU with a copy of the elements, from any tensor.</summary>
    public static Tensor CopyToTorchTensor<T>(this NativeTensor<T> tensor) where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(tensor);
        Tensor copy = empty(tensor.Shape.ToArray(), TorchTypeOf<T>(), CPU);
        using NativeTensor<T> target = copy.AsNativeTensor<T>();
        using NativeTensor<T> source = tensor.Detach();
        source.CopyTo(target);
        return copy;
    }

    /// <summary>
    /// The elements from the tensor's first on. TorchSharp pins the array for as long as it needs it.
    /// </summary>
    private static Tensor FromArray<T>(NativeTensor<T> tensor, long count) where T : unmanaged
    {
        // frombuffer converts where the types differ, and no torch tensor can be seen as another type.
        bool isOfItsType = TensorMarshal.TryGetArray(tensor, out Array? array, out long byteOffset)
            && typeof(T).IsPrimitive && array.GetType() == typeof(T[]) && byteOffset % sizeof(T) == 0;
        return isOfItsType
            ? frombuffer(array!, TorchTypeOf<T>(), count, byteOffset / sizeof(T))
            : throw CannotShare($"does not lie in an array of {typeof(T).Name} that it can take");
    }

    private static void RequireShareable(Tensor tensor, ScalarType wanted)
    {
        string? fault =
            tensor.dtype != wanted ? $"is {tensor.dtype}, not {wanted}: convert it with to_type"
            : tensor.device_type != DeviceType.CPU ? $"is on {tensor.device}: copy it with cpu()"
            : tensor.is_sparse ? "is sparse: convert it with to_dense"
            : tensor.is_conj() ? "is conjugated lazily: use resolve_conj"
            : tensor.is_neg() ? "is negated lazily: use resolve_neg"
            : null;
        if (fault is not null) throw new ArgumentException($"The torch tensor {fault}.", nameof(tensor));
    }

    private static ScalarType TorchTypeOf<T>() where T : unmanaged => ElementTypes.Of<T>() switch
    {
        ElementType.Boolean => ScalarType.Bool,
        ElementType.SByte => ScalarType.Int8,
        ElementType.Int16 => ScalarType.Int16,
        ElementType.Int32 => ScalarType.Int32,
        ElementType.Int64 => ScalarType.Int64,
        ElementType.Byte => ScalarType.Byte,
        ElementType.Half => ScalarType.Float16,
        ElementType.BrainFloat => ScalarType.BFloat16,
        ElementType.Single => ScalarType.Float32,
        ElementType.Double => ScalarType.Float64,
        ElementType.ComplexSingle => ScalarType.ComplexFloat32,
        ElementType.Complex => ScalarType.ComplexFloat64,
        _ => throw new NotSupportedException($"TorchSharp has no {typeof(T).Name}: use ConvertTo first."),
    };

    private static InvalidOperationException CannotShare(string reason) =>
        new($"TorchSharp cannot share a tensor that {reason}: use CopyToTorchTensor.");

    /// <summary>A reference to a torch tensor's storage that no dispose scope knows of.</summary>
    private sealed class KeptStorage : IDisposable
    {
        public KeptStorage(Tensor tensor)
        {
            Alias = tensor.detach().DetachFromDisposeScope();
            // Not through storage<T>(), which copies for a type that it does not know.
            using Tensor first = Alias.as_strided([1], [1], 0);
            fixed (byte* start = first.bytes) Start = (nint)start;
        }

        public Tensor Alias { get; }

        public nint Start { get; }

        public void Dispose() => Alias.Dispose();
    }
}
