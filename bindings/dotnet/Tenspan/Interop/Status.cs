using System.Diagnostics.CodeAnalysis;

namespace Tenspan.Interop;

internal enum Status
{
    Ok,
    Error,
    ShapeError,
    IndexError,
    TypeError,
    ValueError,
    AllocationError,
    DeviceError,
    FileError,
    LinalgError,
    Cancelled,
}

internal static class StatusExtensions
{
    public static void Check(this Status status)
    {
        if (status != Status.Ok) Throw(status);
    }

    /// <summary>For a lookup by name, where an index error is no matter of range.</summary>
    public static Status OfLookup(this Status status) => status == Status.IndexError ? Status.ValueError : status;

    public static void CheckLookup(this Status status) => Check(status.OfLookup());

    [DoesNotReturn]
    private static unsafe void Throw(Status status)
    {
        string message = NativeText.Read(Native.tenspan_last_error());
        throw status switch
        {
            Status.ShapeError or Status.TypeError or Status.ValueError => new ArgumentException(message),
            Status.IndexError => new ArgumentOutOfRangeException(message, (Exception?)null),
            Status.AllocationError => new InsufficientMemoryException(message),
            Status.DeviceError => new DeviceException(message),
            Status.FileError => new IOException(message),
            Status.LinalgError => new LinearAlgebraException(message),
            Status.Cancelled => new OperationCanceledException(message),
            _ => new InvalidOperationException(message),
        };
    }
}
