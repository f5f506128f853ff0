using Tenspan.Interop;

namespace Tenspan;

/// <summary>The outputs of a run, by name.</summary>
public sealed class OnnxResults : Dictionary<string, AnyTensor>, IDisposable
{
    /// <summary>Takes over a list in the order of the ports, in which null stands for an output that is left out.</summary>
    internal unsafe OnnxResults(IReadOnlyList<OnnxPort> ports, TensorList list)
    {
        try
        {
            for (int index = 0; index < list.Count; index++)
            {
                if (list.Items[index] == 0) continue;
                Native.tenspan_retain(list.Items[index]);
                this[ports[index].Name] = AnyTensor.From(list.Items[index]);
            }
        }
        finally
        {
            Native.tenspan_release_list(ref list);
        }
    }

    /// <summary>Disposes each tensor that it holds. To keep one, remove it first. It is optional, and may be repeated.</summary>
    public void Dispose()
    {
        foreach (AnyTensor tensor in Values) tensor.Dispose();
    }
}
