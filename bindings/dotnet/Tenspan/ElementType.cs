using System.Diagnostics.CodeAnalysis;
using System.Numerics;

namespace Tenspan;

/// <summary>The types that a tensor's elements can have.</summary>
[SuppressMessage("Naming", "CA1720", Justification = "Each stands for the type of its name.")]
public enum ElementType
{
    /// <summary><see cref="bool"/></summary>
    Boolean,
    /// <summary><see cref="sbyte"/></summary>
    SByte,
    /// <summary><see cref="short"/></summary>
    Int16,
    /// <summary><see cref="int"/></summary>
    Int32,
    /// <summary><see cref="long"/></summary>
    Int64,
    /// <summary><see cref="byte"/></summary>
    Byte,
    /// <summary><see cref="ushort"/></summary>
    UInt16,
    /// <summary><see cref="uint"/></summary>
    UInt32,
    /// <summary><see cref="ulong"/></summary>
    UInt64,
    /// <summary><c>System.Half</c>, which .NET Standard lacks</summary>
    Half,
    /// <summary><see cref="Tenspan.BrainFloat"/>, which others call bfloat16</summary>
    BrainFloat,
    /// <summary><see cref="float"/></summary>
    Single,
    /// <summary><see cref="double"/></summary>
    Double,
    /// <summary><see cref="Tenspan.ComplexSingle"/></summary>
    ComplexSingle,
    /// <summary><see cref="System.Numerics.Complex"/></summary>
    Complex,
}

/// <summary>Converts between <see cref="ElementType"/> and .NET's types.</summary>
public static class ElementTypes
{
    private static readonly string[] NativeNames =
    [
        "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float16", "bfloat16",
        "float32", "float64", "complex64", "complex128",
    ];

    /// <summary>The element type for <typeparamref name="T"/>.</summary>
    /// <exception cref="NotSupportedException">There is none.</exception>
    public static ElementType Of<T>() where T : unmanaged =>
        typeof(T) == typeof(float) ? ElementType.Single
        : typeof(T) == typeof(double) ? ElementType.Double
        : typeof(T) == typeof(bool) ? ElementType.Boolean
        : typeof(T) == typeof(sbyte) ? ElementType.SByte
        : typeof(T) == typeof(short) ? ElementType.Int16
        : typeof(T) == typeof(int) ? ElementType.Int32
        : typeof(T) == typeof(long) ? ElementType.Int64
        : typeof(T) == typeof(byte) ? ElementType.Byte
        : typeof(T) == typeof(ushort) ? ElementType.UInt16
        : typeof(T) == typeof(uint) ? ElementType.UInt32
        : typeof(T) == typeof(ulong) ? ElementType.UInt64
        : typeof(T) == typeof(Half) ? ElementType.Half
        : typeof(T) == typeof(BrainFloat) ? ElementType.BrainFloat
        : typeof(T) == typeof(ComplexSingle) ? ElementType.ComplexSingle
        : typeof(T) == typeof(Complex) ? ElementType.Complex
        : throw new NotSupportedException(
            $"A tensor cannot hold {typeof(T).Name}. Choose from: {string.Join(", ", Enum.GetNames<ElementType>())}.");

    internal static string NativeName(this ElementType type) =>
        Enum.IsDefined(type) ? NativeNames[(int)type] : throw new ArgumentOutOfRangeException(nameof(type));

    internal static int Size(this ElementType type) =>
        ((ReadOnlySpan<byte>)[1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16])[(int)type];

    internal static bool IsExact(this ElementType type) => type <= ElementType.UInt64;

    internal static bool IsInteger(this ElementType type) => type is >= ElementType.SByte and <= ElementType.UInt64;

    internal static bool IsSignedInteger(this ElementType type) =>
        type is >= ElementType.SByte and <= ElementType.Int64;

    internal static bool IsRealFloat(this ElementType type) => type is >= ElementType.Half and <= ElementType.Double;
}
