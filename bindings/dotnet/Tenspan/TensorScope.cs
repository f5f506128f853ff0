using System.Collections.Immutable;

namespace Tenspan;

/// <summary>
/// Disposes, at its end, the tensors that were made while it was the innermost scope: by the method that opened it,
/// also after an <c>await</c>, and by what that calls. Those of another task, thread or async method are not its own,
/// since that may still be running. It keeps nothing alive: a tensor that becomes unreachable is collected as usual.
/// </summary>
public sealed class TensorScope : IDisposable
{
    // Each new tensor replaces the value. A task starts with its starter's value, but what it sets does not flow back.
    private static readonly AsyncLocal<Ledger?> Innermost = new();
    private static int openCount;

    private readonly TensorScope? parent;
    private int hasEnded;

    /// <summary>Opens a scope.</summary>
    public TensorScope()
    {
        Ledger? outer = Open(Innermost.Value);
        parent = outer?.Scope;
        Interlocked.Increment(ref openCount);
        Innermost.Value = new(this, outer, []);
    }

    /// <summary>Takes a tensor out of every scope, and returns it.</summary>
    public static TTensor Detach<TTensor>(TTensor tensor) where TTensor : AnyTensor
    {
        ArgumentNullException.ThrowIfNull(tensor);
        tensor.Scope = null;
        return tensor;
    }

    /// <summary>
    /// Lets a tensor outlive this scope and those in it, as a member of the one around it if there is one. Returns it.
    /// </summary>
    public TTensor Keep<TTensor>(TTensor tensor) where TTensor : AnyTensor
    {
        ArgumentNullException.ThrowIfNull(tensor);
        TensorScope? holder = tensor.Scope;
        while (holder is not null && holder != this) holder = holder.parent;
        if (holder == this) tensor.Scope = parent;
        return tensor;
    }

    /// <summary>Ends the scope. It may be repeated.</summary>
    public void Dispose()
    {
        if (Interlocked.Exchange(ref hasEnded, 1) != 0) return;
        Interlocked.Decrement(ref openCount);
        Innermost.Value = Close(Innermost.Value);
    }

    internal static void Adopt(AnyTensor tensor)
    {
        if (Volatile.Read(ref openCount) == 0 || Open(Innermost.Value) is not { } ledger) return;
        tensor.Scope = ledger.Scope;
        Innermost.Value = ledger.With(new(tensor));
    }

    // A task may outlive the scope in which it began.
    private static Ledger? Open(Ledger? ledger)
    {
        while (ledger is not null && Volatile.Read(ref ledger.Scope.hasEnded) != 0) ledger = ledger.Outer;
        return ledger;
    }

    private static AnyTensor? Held(WeakReference<AnyTensor> member) =>
        member.TryGetTarget(out AnyTensor? tensor) && tensor.Scope is not null && !tensor.IsDisposed ? tensor : null;

    /// <summary>Gives the ledgers without this scope's, from which the tensors that were kept move outwards.</summary>
    private Ledger? Close(Ledger? ledger)
    {
        if (ledger is null) return null;
        if (ledger.Scope != this) return ledger with { Outer = Close(ledger.Outer) };
        Ledger? outer = ledger.Outer;
        foreach (WeakReference<AnyTensor> member in ledger.Members)
        {
            if (Held(member) is not { } tensor) continue;
            if (tensor.Scope == this) tensor.DisposeAtEndOfScope();
            else outer = outer?.With(member);
        }

        return outer;
    }

    /// <summary>What one flow of control has made in a scope.</summary>
    private sealed record Ledger(TensorScope Scope, Ledger? Outer, ImmutableStack<WeakReference<AnyTensor>> Members)
    {
        private const int FewestToPrune = 64;

        private int RoomBeforePruning { get; init; } = FewestToPrune;

        public Ledger With(WeakReference<AnyTensor> member) =>
            RoomBeforePruning > 0
                ? this with { Members = Members.Push(member), RoomBeforePruning = RoomBeforePruning - 1 }
                : Pruned().With(member);

        private Ledger Pruned()
        {
            WeakReference<AnyTensor>[] held = [.. Members.Where(member => Held(member) is not null)];
            return this with { Members = [.. held], RoomBeforePruning = Math.Max(FewestToPrune, held.Length) };
        }
    }
}
