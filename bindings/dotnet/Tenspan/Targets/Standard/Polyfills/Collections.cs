namespace Tenspan;

/// <summary>What later runtimes have for arrays, spans and sequences.</summary>
internal static class Collections
{
    extension(Array)
    {
        public static int MaxLength => 0x7FEF_FFFF;
    }

    extension(GC)
    {
        public static T[] AllocateUninitializedArray<T>(int length) => new T[length];
    }

    public static bool Contains(this ReadOnlySpan<long> values, long value) => values.IndexOf(value) >= 0;

    public static IEnumerable<T[]> Chunk<T>(this T[] items, int size)
    {
        for (int start = 0; start < items.Length; start += size) yield return items.Skip(start).Take(size).ToArray();
    }

    public static IEnumerable<T> DistinctBy<T, TKey>(this IEnumerable<T> items, Func<T, TKey> key) =>
        items.GroupBy(key).Select(group => group.First());

    public static IEnumerable<(TFirst, TSecond)> Zip<TFirst, TSecond>(
        this IEnumerable<TFirst> firsts, IEnumerable<TSecond> seconds) =>
        firsts.Zip(seconds, (first, second) => (first, second));

    public static Dictionary<TKey, TValue> ToDictionary<TKey, TValue>(this IEnumerable<(TKey Key, TValue Value)> pairs) =>
        pairs.ToDictionary(pair => pair.Key, pair => pair.Value);
}
