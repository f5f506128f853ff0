using System.Runtime.InteropServices;
using Tenspan.Interop;

namespace Tenspan;

/// <summary>An output that is the next step's input.</summary>
/// <param name="Input">The input's name.</param>
/// <param name="Output">The output's name.</param>
/// <param name="BatchAxis">The axis that has a row for each member of the batch.</param>
/// <param name="GrowingAxis">The axis along which the state grows from empty, if it does.</param>
public sealed record OnnxStateLink(string Input, string Output, int BatchAxis = 0, int? GrowingAxis = null);

/// <summary>
/// Carries a recurrent model's state, or a decoder's cache, from each step to the next. A step that throws leaves it as
/// it was. Calls on one take turns.
/// </summary>
public sealed unsafe partial class OnnxCarriedState : IDisposable
{
    private readonly CarriedStateHandle handle;

    /// <summary>Zeros, in the shapes that the model declares for the inputs. A state that grows starts empty.</summary>
    /// <exception cref="ArgumentException">A link does not fit the model.</exception>
    public OnnxCarriedState(OnnxModel model, IReadOnlyList<OnnxStateLink> links, long batch = 1)
        : this(Create(model, links, batch))
    {
    }

    private OnnxCarriedState(nint raw) => handle = new(raw);

    /// <summary>An empty cache for a decoder whose inputs <c>past...</c> have outputs <c>present...</c>.</summary>
    /// <exception cref="ArgumentException">The model has no such inputs.</exception>
    public static OnnxCarriedState KeyValueCache(OnnxModel model, long batch = 1)
    {
        ArgumentNullException.ThrowIfNull(model);
        Native.tenspan_create_key_value_cache(model.Handle, batch, out nint result).CheckLookup();
        return new(result);
    }

    /// <summary>Runs a session on the state and the other inputs, and gives all the outputs but those that grow.</summary>
    public OnnxResults Step<TTensor>(
        OnnxSession session, IReadOnlyDictionary<string, TTensor> inputs, CancellationToken cancellationToken = default)
        where TTensor : AnyTensor
    {
        ArgumentNullException.ThrowIfNull(session);
        using var given = NamedArguments.Of(inputs);
        using CancellationFlag flag = new(cancellationToken);
        flag.Check(Native.tenspan_step_state(
            handle, session.Handle, given.Names, given.Tensors, given.Count, flag.Raw, out TensorList list));
        return new(session.Outputs, list);
    }

    /// <summary>The same, but writes the named outputs over given tensors.</summary>
    public void StepInto<TInput, TOutput>(
        OnnxSession session, IReadOnlyDictionary<string, TInput> inputs, IReadOnlyDictionary<string, TOutput> destinations,
        CancellationToken cancellationToken = default)
        where TInput : AnyTensor
        where TOutput : AnyTensor
    {
        ArgumentNullException.ThrowIfNull(session);
        using NamedArguments given = NamedArguments.Of(inputs), written = NamedArguments.Of(destinations);
        using CancellationFlag flag = new(cancellationToken);
        flag.Check(Native.tenspan_step_state_into(
            handle, session.Handle, given.Names, given.Tensors, given.Count, written.Names, written.Tensors, written.Count,
            flag.Raw));
    }

    /// <summary>
    /// A view of the state that an input gets next. Read it to save the state, or write it to restore it. One of a state
    /// that grows holds only until the next step.
    /// </summary>
    public AnyTensor GetTensor(string input)
    {
        Native.tenspan_state_tensor(handle, NativeText.Checked(input), out nint result).CheckLookup();
        return AnyTensor.From(result);
    }

    /// <summary>Zeroes all of it, and empties what grows.</summary>
    public void Reset() => Native.tenspan_reset_state(handle).Check();

    /// <summary>Zeroes these members of the batch, and shortens nothing.</summary>
    public void ResetRows(params ReadOnlySpan<long> rows) => Native.tenspan_reset_state_rows(handle, rows, rows.Length).Check();

    /// <summary>Lets go of the state now. It is optional, and may be repeated.</summary>
    public void Dispose() => handle.Dispose();

    private static nint Create(OnnxModel model, IReadOnlyList<OnnxStateLink> links, long batch)
    {
        ArgumentNullException.ThrowIfNull(model);
        ArgumentNullException.ThrowIfNull(links);
        List<nint> texts = [];
        nint Text(string name)
        {
            texts.Add(Marshal.StringToCoTaskMemUTF8(NativeText.Checked(name, nameof(links))));
            return texts[^1];
        }

        try
        {
            NativeStateLink[] raw = [.. links.Select(link => new NativeStateLink(
                Text(link.Input), Text(link.Output), link.BatchAxis, link.GrowingAxis is null ? 0 : 1, link.GrowingAxis ?? 0))];
            Native.tenspan_create_carried_state(model.Handle, raw, raw.Length, batch, out nint result).CheckLookup();
            return result;
        }
        finally
        {
            texts.ForEach(Marshal.FreeCoTaskMem);
        }
    }
}
