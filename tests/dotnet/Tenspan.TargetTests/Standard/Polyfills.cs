// What the shared tests use of later runtimes.
namespace Tenspan.Tests;

internal sealed class Assert : Xunit.Assert
{
    public static void Equal<T>(ReadOnlySpan<T> expected, ReadOnlySpan<T> found) =>
        Xunit.Assert.Equal(expected.ToArray(), found.ToArray());
}

internal sealed class TaskCompletionSource : TaskCompletionSource<bool>
{
    public void TrySetResult() => TrySetResult(true);

    public void SetResult() => SetResult(true);
}

internal static class Polyfills
{
    extension(Convert)
    {
        public static byte[] FromHexString(string digits) =>
            [.. Enumerable.Range(0, digits.Length / 2).Select(index => Convert.ToByte(digits.Substring(2 * index, 2), 16))];
    }

    public static IEnumerable<T> Order<T>(this IEnumerable<T> items) => items.OrderBy(item => item);

    public static int IndexOfAnyExcept(this Span<float> values, float usual)
    {
        int index = 0;
        while (index < values.Length && values[index] == usual) index++;
        return index < values.Length ? index : -1;
    }
}
