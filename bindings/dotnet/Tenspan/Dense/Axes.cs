using System.Runtime.CompilerServices;

namespace Tenspan;

/// <summary>
/// One axis, or several as <c>[0, 2]</c>. A negative one counts from the last. The default is all axes.
/// </summary>
[CollectionBuilder(typeof(Axes), nameof(Of))]
public readonly partial struct Axes
{
    private readonly long[]? listed;

    private Axes(long[] listed) => this.listed = listed;

    /// <summary>All axes.</summary>
    public static Axes All => default;

    internal bool IsAll => listed is null;

    /// <summary>As an operator's attribute, where none stands for all.</summary>
    internal long[] Listed => listed ?? [];

    /// <summary>One axis.</summary>
    public static implicit operator Axes(int axis) => new([axis]);

    /// <summary>The given axes.</summary>
    /// <exception cref="ArgumentException">There are none, which could be taken for all.</exception>
    public static Axes Of(params ReadOnlySpan<int> axes) =>
        axes.IsEmpty
            ? throw new ArgumentException("The list of axes is empty; for all of them, give Axes.All.", nameof(axes))
            : new(Array.ConvertAll(axes.ToArray(), axis => (long)axis));

    /// <summary>Goes through the axes that were listed.</summary>
    public IEnumerator<int> GetEnumerator() => Listed.Select(axis => (int)axis).GetEnumerator();
}
