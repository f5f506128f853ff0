using System.Runtime.CompilerServices;

namespace System.Collections.Immutable;

/// <summary>As much of that class as a scope needs, which spares the assembly a package.</summary>
[CollectionBuilder(typeof(ImmutableStack), nameof(ImmutableStack.Create))]
internal sealed class ImmutableStack<T> : IEnumerable<T>
{
    private readonly T top;
    private readonly ImmutableStack<T>? below;

    private ImmutableStack(T top, ImmutableStack<T>? below) => (this.top, this.below) = (top, below);

    public static ImmutableStack<T> Empty { get; } = new(default!, null);

    public ImmutableStack<T> Push(T item) => new(item, this);

    public IEnumerator<T> GetEnumerator()
    {
        for (ImmutableStack<T> stack = this; stack.below is not null; stack = stack.below) yield return stack.top;
    }

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}

internal static class ImmutableStack
{
    public static ImmutableStack<T> Create<T>(ReadOnlySpan<T> items)
    {
        ImmutableStack<T> stack = ImmutableStack<T>.Empty;
        foreach (T item in items) stack = stack.Push(item);
        return stack;
    }
}
