namespace Tenspan;

/// <summary>An object whose monitor serves as the lock that .NET 9 has.</summary>
internal sealed class Lock
{
    public bool TryEnter() => Monitor.TryEnter(this);

    public void Exit() => Monitor.Exit(this);
}
