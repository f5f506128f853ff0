using Tenspan.Interop;

namespace Tenspan;

/// <summary>What an operator takes and gives.</summary>
/// <param name="Name">What it is called by.</param>
/// <param name="Signature">Such as <c>Softmax(x; axis: int = -1) -> y</c>.</param>
/// <param name="Documentation">A line that says what it does.</param>
public sealed record OperatorInfo(string Name, string Signature, string Documentation);

/// <summary>
/// The process's operators by name: the library's own, and those of the libraries that it has loaded.
/// </summary>
public static unsafe class Operators
{
    /// <summary>All of them, in the order of their names.</summary>
    public static IReadOnlyList<OperatorInfo> List() =>
        Collect(rows => Native.tenspan_list_operators(Callbacks.AddTriple, rows));

    /// <summary>Adds all the operators of a shared library, or none, and returns them. Loading runs its code.</summary>
    /// <exception cref="IOException">It is missing, is no operator library, or has an incompatible version.</exception>
    public static IReadOnlyList<OperatorInfo> LoadLibrary(string path)
    {
        string existing = TensorFile.Existing(path);
        return Collect(rows => Native.tenspan_load_library(existing, Callbacks.AddTriple, rows));
    }

    /// <summary>Looks an operator up and checks its attributes, once for any number of calls.</summary>
    /// <exception cref="ArgumentException">There is no such operator, attribute or engine.</exception>
    public static TensorOperator Resolve(string name, OperatorAttributes? attributes = null, string? engine = null) =>
        new(Dispatch.Resolve(NativeText.Checked(name), attributes, engine is null ? null : NativeText.Checked(engine)));

    /// <summary>Resolves an operator and runs it once. A null input is an optional one that is left out.</summary>
    public static AnyTensor[] Call(string name, ReadOnlySpan<AnyTensor?> inputs, OperatorAttributes? attributes = null)
    {
        using TensorOperator resolved = Resolve(name, attributes);
        return resolved.Run(inputs);
    }

    private static OperatorInfo[] Collect(NativeText.Lister list) =>
        [.. NativeText.Collect(list).Select(row => new OperatorInfo(row[0], row[1], row[2]))];
}
