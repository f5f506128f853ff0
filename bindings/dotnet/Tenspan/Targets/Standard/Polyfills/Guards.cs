using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;

namespace Tenspan;

/// <summary>The checks of arguments that later runtimes have.</summary>
internal static class Guards
{
    extension(ArgumentNullException)
    {
        public static void ThrowIfNull([NotNull] object? value, [CallerArgumentExpression(nameof(value))] string? name = null)
        {
            if (value is null) throw new ArgumentNullException(name);
        }
    }

    extension(ArgumentOutOfRangeException)
    {
        public static void ThrowIfZero(long value, [CallerArgumentExpression(nameof(value))] string? name = null) =>
            Require(value != 0, "a non-zero value", value, name);

        public static void ThrowIfNegative(long value, [CallerArgumentExpression(nameof(value))] string? name = null) =>
            Require(value >= 0, "a non-negative value", value, name);

        public static void ThrowIfNegativeOrZero(long value, [CallerArgumentExpression(nameof(value))] string? name = null) =>
            Require(value > 0, "a positive value", value, name);
    }

    private static void Require(bool holds, string wanted, long value, string? name)
    {
        if (!holds) throw new ArgumentOutOfRangeException(name, value, $"{name} ('{value}') must be {wanted}.");
    }
}
