using System.Runtime.InteropServices;

namespace Tenspan.Interop;

internal readonly record struct SessionSettings(int Profile, int OnCuda, int Device, int OutputsOnDevice, long MemoryLimit);

internal readonly record struct NativeStateLink(nint Input, nint Output, long BatchAxis, int Grows, long GrowingAxis);

internal static unsafe partial class Native
{
    [LibraryImport(Library)]
    public static partial Status tenspan_create_session_with(ModelHandle model, in SessionSettings options, out nint result);
    [LibraryImport(Library)]
    public static partial void tenspan_release_session(nint session);
    [LibraryImport(Library)]
    public static partial Status tenspan_seed_session(SessionHandle session, ulong seed);
    [LibraryImport(Library)]
    public static partial Status tenspan_run_session_unless(
        SessionHandle session, nint* names, nint* inputs, long count, int* cancelled, out TensorList outputs);
    [LibraryImport(Library)]
    public static partial Status tenspan_run_session_into_unless(
        SessionHandle session, nint* names, nint* inputs, long count, nint* outputNames, nint* outputs, long outputCount,
        int* cancelled);
    [LibraryImport(Library)]
    public static partial Status tenspan_list_weights(
        SessionHandle session, nint visit, nint user);
    [LibraryImport(Library)]
    public static partial Status tenspan_session_weights(SessionHandle session, out TensorList weights);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_set_session_weights(
        SessionHandle session, string[] names, ReadOnlySpan<nint> weights, long count);
    [LibraryImport(Library)]
    public static partial Status tenspan_take_profile(
        SessionHandle session, nint visit, nint user);

    [LibraryImport(Library)]
    public static partial Status tenspan_create_carried_state(
        ModelHandle model, ReadOnlySpan<NativeStateLink> links, long count, long batch, out nint result);
    [LibraryImport(Library)]
    public static partial Status tenspan_create_key_value_cache(ModelHandle model, long batch, out nint result);
    [LibraryImport(Library)]
    public static partial void tenspan_release_carried_state(nint state);
    [LibraryImport(Library)]
    public static partial Status tenspan_step_state(
        CarriedStateHandle state, SessionHandle session, nint* names, nint* inputs, long count, int* cancelled,
        out TensorList outputs);
    [LibraryImport(Library)]
    public static partial Status tenspan_step_state_into(
        CarriedStateHandle state, SessionHandle session, nint* names, nint* inputs, long count, nint* outputNames,
        nint* outputs, long outputCount, int* cancelled);
    [LibraryImport(Library)]
    public static partial Status tenspan_reset_state(CarriedStateHandle state);
    [LibraryImport(Library)]
    public static partial Status tenspan_reset_state_rows(CarriedStateHandle state, ReadOnlySpan<long> rows, long count);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_state_tensor(CarriedStateHandle state, string input, out nint result);
}
