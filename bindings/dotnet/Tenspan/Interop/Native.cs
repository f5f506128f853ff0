using System.Runtime.InteropServices;

namespace Tenspan.Interop;

/// <summary>The functions of tenspan.h, under their own names. A callback is one of <see cref="Callbacks"/>.</summary>
internal static unsafe partial class Native
{
    public const string Library = "tenspan_c";
    public const int RequiredApiVersion = 5;
    private const StringMarshalling Utf8 = StringMarshalling.Utf8;

    [LibraryImport(Library)]
    public static partial byte* tenspan_version();
    [LibraryImport(Library)]
    public static partial byte* tenspan_instruction_set();
    [LibraryImport(Library)]
    public static partial byte* tenspan_last_error();
    [LibraryImport(Library)]
    public static partial Status tenspan_thread_count(out long count);
    [LibraryImport(Library)]
    public static partial Status tenspan_set_thread_count(long count);
    [LibraryImport(Library)]
    public static partial int tenspan_has_cuda();
    [LibraryImport(Library)]
    public static partial Status tenspan_device_count(out int count);
    [LibraryImport(Library)]
    public static partial Status tenspan_synchronize(int device);
    [LibraryImport(Library)]
    public static partial Status tenspan_default_generator(out RandomState generator);
    [LibraryImport(Library)]
    public static partial Status tenspan_set_default_generator(in RandomState generator);
    [LibraryImport(Library)]
    public static partial Status tenspan_split_generator(RandomState* parent, out RandomState child);

    [LibraryImport(Library)]
    public static partial Status tenspan_create(
        ElementType type, ReadOnlySpan<long> shape, long rank, void* values, out nint result);
    [LibraryImport(Library)]
    public static partial Status tenspan_empty(
        ElementType type, ReadOnlySpan<long> shape, long rank, int space, int device, out nint result);
    [LibraryImport(Library)]
    public static partial Status tenspan_wrap(
        in Description description, nint release, nint owner, out nint result);
    [LibraryImport(Library)]
    public static partial void tenspan_retain(nint tensor);
    [LibraryImport(Library)]
    public static partial void tenspan_release(nint tensor);
    [LibraryImport(Library)]
    public static partial Status tenspan_describe(TensorHandle tensor, out Description description);
    [LibraryImport(Library)]
    public static partial Status tenspan_read(TensorHandle tensor, void* buffer, long bytes);
    [LibraryImport(Library)]
    public static partial Status tenspan_copy(TensorHandle source, TensorHandle target);
    [LibraryImport(Library)]
    public static partial Status tenspan_slice(
        TensorHandle tensor, ReadOnlySpan<Subscript> subscripts, long count, out nint result);
    [LibraryImport(Library)]
    public static partial Status tenspan_view(
        TensorHandle tensor, ReadOnlySpan<long> shape, long rank, out nint result);
    [LibraryImport(Library)]
    public static partial Status tenspan_permute(
        TensorHandle tensor, ReadOnlySpan<long> axes, long count, out nint result);
    [LibraryImport(Library)]
    public static partial Status tenspan_broadcast(
        TensorHandle tensor, ReadOnlySpan<long> shape, long rank, out nint result);
    [LibraryImport(Library)]
    public static partial Status tenspan_read_only(TensorHandle tensor, out nint result);
    [LibraryImport(Library)]
    public static partial Status tenspan_sparse_part(TensorHandle tensor, SparsePart part, out nint result);

    [LibraryImport(Library)]
    public static partial Status tenspan_pin(TensorHandle tensor, long offset, out void* address, out nint pin);
    [LibraryImport(Library)]
    public static partial void tenspan_unpin(nint pin);
    [LibraryImport(Library)]
    public static partial nint tenspan_find_owner(nint tensor, nint release);
    [LibraryImport(Library)]
    public static partial long tenspan_live_blocks();
    [LibraryImport(Library)]
    public static partial Status tenspan_from_dlpack(nint managed, out nint result);
    [LibraryImport(Library)]
    public static partial Status tenspan_to_dlpack(TensorHandle tensor, nint stream, out nint result);

    [LibraryImport(Library)]
    public static partial void tenspan_release_list(ref TensorList list);
    [LibraryImport(Library)]
    public static partial Status tenspan_list_operators(
        nint visit, nint user);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_load_library(
        string path, nint visit, nint user);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_resolve(
        string name, ReadOnlySpan<NativeAttribute> attributes, long count, string? engine, out nint result);
    [LibraryImport(Library)]
    public static partial void tenspan_release_operator(nint op);
    [LibraryImport(Library)]
    public static partial Status tenspan_run(
        nint op, ReadOnlySpan<nint> inputs, long count, RandomState* generator, out TensorList outputs);
    [LibraryImport(Library)]
    public static partial Status tenspan_apply(nint op, ReadOnlySpan<nint> inputs, long count, out nint result);
    [LibraryImport(Library)]
    public static partial Status tenspan_apply_into(
        nint op, ReadOnlySpan<nint> inputs, long count, TensorHandle output);
    [LibraryImport(Library)]
    public static partial Status tenspan_backward(
        nint op, ReadOnlySpan<nint> inputs, long inputCount, ReadOnlySpan<nint> outputs, long outputCount,
        ReadOnlySpan<nint> gradients, long gradientCount, out TensorList results);
    [LibraryImport(Library)]
    public static partial Status tenspan_infer(
        nint op, ReadOnlySpan<Description> inputs, long inputCount, Span<Description> outputs, long capacity,
        out long outputCount);

    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_load_npy(string path, FileAccessKind access, out nint result);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_save_npy(string path, TensorHandle tensor);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_open_npz(string path, out nint result);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_open_safetensors(string path, out nint result);
    [LibraryImport(Library)]
    public static partial void tenspan_release_archive(nint archive);
    [LibraryImport(Library)]
    public static partial Status tenspan_list_members(
        ArchiveHandle archive, nint visit, nint user);
    [LibraryImport(Library)]
    public static partial Status tenspan_list_metadata(
        ArchiveHandle archive, nint visit, nint user);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_load_member(
        ArchiveHandle archive, string name, FileAccessKind access, out nint result);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_save_npz(
        string path, string[] names, ReadOnlySpan<nint> tensors, long count, int compress);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_save_safetensors(
        string path, string[] names, ReadOnlySpan<nint> tensors, long count, string[] keys, string[] texts,
        long metadataCount);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_load_matrix_market(
        string path, ElementType type, ElementType indexType, out nint result);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_save_matrix_market(string path, TensorHandle matrix);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_load_libsvm_with_base(
        string path, ElementType type, ElementType indexType, long firstIndex, long width, out TensorList results,
        out long foundFirstIndex);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_load_libsvm_multilabel(
        string path, ElementType type, ElementType indexType, long firstIndex, long width, long classes,
        out TensorList results, out long foundFirstIndex);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_save_libsvm(
        string path, nint features, nint labels, nint queryIds, long firstIndex);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_save_libsvm_multilabel(
        string path, nint features, nint labels, nint queryIds, long firstIndex);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_load_sparse_npz(
        string path, ElementType type, ElementType indexType, out nint result);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_save_sparse_npz(string path, TensorHandle matrix, int compress);

    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_load_csv(
        string path, ElementType type, in NativeCsvOptions options,
        nint visit, nint user, out nint result);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_open_csv(
        string path, ElementType type, in NativeCsvOptions options,
        nint visit, nint user, out nint result);
    [LibraryImport(Library)]
    public static partial void tenspan_release_csv_reader(nint reader);
    [LibraryImport(Library)]
    public static partial Status tenspan_read_csv(CsvReaderHandle reader, long rows, out nint result);
    [LibraryImport(Library)]
    public static partial Status tenspan_rewind_csv(CsvReaderHandle reader);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_save_csv(
        string path, TensorHandle values, string[] names, long nameCount, byte separator, byte decimalMark);

    [LibraryImport(Library)]
    public static partial Status tenspan_variable(TensorHandle tensor, out nint result);
    [LibraryImport(Library)]
    public static partial Status tenspan_detach(TensorHandle tensor, out nint result);
    [LibraryImport(Library)]
    public static partial int tenspan_is_variable(TensorHandle tensor);
    [LibraryImport(Library)]
    public static partial Status tenspan_differentiate(TensorHandle output, nint seed, int keepGraph, out nint result);
    [LibraryImport(Library)]
    public static partial void tenspan_release_gradients(nint gradients);
    [LibraryImport(Library)]
    public static partial Status tenspan_gradient(GradientsHandle gradients, TensorHandle variable, out nint result);
    [LibraryImport(Library)]
    public static partial Status tenspan_dense_gradient(
        GradientsHandle gradients, TensorHandle variable, out nint result);

    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_load_model(string path, int optimize, out nint result);
    [LibraryImport(Library)]
    public static partial Status tenspan_model_from_bytes(
        ReadOnlySpan<byte> bytes, long count, int optimize, out nint result);
    [LibraryImport(Library)]
    public static partial void tenspan_release_model(nint model);
    [LibraryImport(Library)]
    public static partial Status tenspan_list_inputs(
        ModelHandle model, nint visit, nint user);
    [LibraryImport(Library)]
    public static partial Status tenspan_list_outputs(
        ModelHandle model, nint visit, nint user);
    [LibraryImport(Library)]
    public static partial Status tenspan_list_model_metadata(
        ModelHandle model, nint visit, nint user);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial Status tenspan_constant_output(ModelHandle model, string name, out nint result);
}
