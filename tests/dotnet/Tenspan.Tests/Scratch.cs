namespace Tenspan.Tests;

/// <summary>The name of a temporary file, which is deleted with this.</summary>
internal sealed class Scratch : IDisposable
{
    public string Path { get; } = System.IO.Path.Combine(System.IO.Path.GetTempPath(), $"tenspan-é-{Guid.NewGuid()}");

    public void Dispose() => File.Delete(Path);
}
